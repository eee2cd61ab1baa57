"""Carries out the commands that need no camera."""

import sqlite3
from datetime import datetime

from edge.config import Config
from edge.mqtt.commands import Command
from edge.reset import reset_plants


def obey(db: sqlite3.Connection, config: Config, command: Command, now: datetime) -> str:
    return reset_plants(db, config, [command.plant or ""])
