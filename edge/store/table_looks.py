"""Remembers which looks and plants came from tables, so that a corrected table replaces its own."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime

import msgspec

from edge.config.scene import Plant
from edge.store.key_value import Key

LookKey = tuple[str, datetime]  # a look's plant and time

PLANTS = Key("table_plants", list[Plant])  # as the tables describe them


class Given(msgspec.Struct, array_like=True):
    """What one table gave for one day."""

    settings: str = ""  # a digest of all else that could change the day's verdicts
    keys: list[LookKey] = []


def given_on(db: sqlite3.Connection, day: date) -> dict[str, Given]:
    """By table. A folder's record of a day is a bare digest."""
    query = "SELECT folder, fingerprint FROM taken_in WHERE day = ? AND fingerprint LIKE '[%'"
    rows = db.execute(query, (str(day),))
    return {table: msgspec.json.decode(body, type=Given) for table, body in rows}


def mark_given(db: sqlite3.Connection, table: str, day: date, given: Given) -> None:
    row = table, str(day), msgspec.json.encode(given).decode()
    db.execute("REPLACE INTO taken_in VALUES (?, ?, ?)", row)


def days_given(db: sqlite3.Connection, table: str, first: date, last: date) -> list[date]:
    query = "SELECT day FROM taken_in WHERE folder = ? AND day BETWEEN ? AND ?"
    return [date.fromisoformat(day) for (day,) in db.execute(query, (table, str(first), str(last)))]


def plants_given(db: sqlite3.Connection, table: str, first: date, last: date) -> Iterator[str]:
    for day in days_given(db, table, first, last):
        yield from {plant for plant, _ in given_on(db, day)[table].keys}


def withdraw(db: sqlite3.Connection, keys: Iterable[LookKey]) -> None:
    rows = ((str(taken.date()), plant, taken.isoformat()) for plant, taken in keys)
    db.executemany("DELETE FROM looks WHERE day = ? AND plant = ? AND taken = ?", rows)


def forget_unseen(db: sqlite3.Connection, plants: Collection[str]) -> set[str]:
    """Forget those of the plants that have no look left, and return them."""
    if not plants:
        return set()
    gone = set(plants) - {plant for (plant,) in db.execute("SELECT DISTINCT plant FROM looks")}
    for table in ("states", "latest"):
        db.executemany(f"DELETE FROM {table} WHERE plant = ?", [(plant,) for plant in gone])
    PLANTS.put(db, [plant for plant in PLANTS.get(db) or () if plant.id not in gone])
    return gone
