"""Carries out the commands that need no camera."""

import sqlite3
from datetime import datetime

from edge.config.rig import Config
from edge.mqtt.commands import Command
from edge.pipeline.reset import reset_plants
from edge.pipeline.watered import log_watering


def run_command(db: sqlite3.Connection, config: Config, command: Command, now: datetime) -> str:
    if command.command == "watered":
        names = [command.plant] if command.plant else command.plants
        return log_watering(db, config, now, names, [command.group] if command.group else [])
    return reset_plants(db, config, [command.plant or ""])
