"""Reads a few plants' looks on one day, as the daemon needs them after each visit."""

import sqlite3
from collections.abc import Iterable
from datetime import date, datetime

from msgspec.json import Decoder

from edge.core.observation import Observation

_observation = Decoder(Observation).decode


def looks_at(db: sqlite3.Connection, plant: str, day: date) -> list[tuple[Observation, int]]:
    """Each with its merit. The best comes last."""
    query = "SELECT body, merit FROM looks WHERE day = ? AND plant = ? ORDER BY merit, taken"
    return [(_observation(body), merit) for body, merit in db.execute(query, (str(day), plant))]


def features_of(db: sqlite3.Connection, plant: str, day: date) -> tuple[str, bytes] | None:
    """Those of the plant's best look, with their bundle's id."""
    query = "SELECT bundle, data FROM features WHERE day = ? AND plant = ?"
    row: tuple[str, bytes] | None = db.execute(query, (str(day), plant)).fetchone()
    return row


def any_taken_at(db: sqlite3.Connection, plants: Iterable[str], taken: datetime) -> bool:
    query = "SELECT 1 FROM looks WHERE day = ? AND plant = ? AND taken = ?"
    day, moment = str(taken.date()), taken.isoformat()
    return any(db.execute(query, (day, plant, moment)).fetchone() for plant in plants)
