"""What each folder and table supplied: a repeat is skipped, and a correction replaces its own."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator
from datetime import date, datetime

import msgspec

from edge.store.key_value import TABLE_PLANTS

LookKey = tuple[str, datetime]  # a look's plant and time


class TableDay(msgspec.Struct, array_like=True):
    """What one table gave for one day."""

    settings: str = ""  # a digest of all else that could change the day's verdicts
    keys: list[LookKey] = []


def is_current(db: sqlite3.Connection, folder: str, day: date, fingerprint: str) -> bool:
    query = "SELECT 1 FROM taken_in WHERE folder = ? AND day = ? AND fingerprint = ?"
    return db.execute(query, (folder, str(day), fingerprint)).fetchone() is not None


def mark(db: sqlite3.Connection, source: str, day: date, fingerprint: str) -> None:
    db.execute("REPLACE INTO taken_in VALUES (?, ?, ?)", (source, str(day), fingerprint))


def set_skipped(
    db: sqlite3.Connection, folder: str, file: str, day: date | None, reason: str | None
) -> None:
    """A file with no day was never read. With no reason, the file is now in use."""
    if reason:
        row = folder, file, str(day) if day else None, reason
        db.execute("REPLACE INTO skipped VALUES (?, ?, ?, ?)", row)
    else:
        db.execute("DELETE FROM skipped WHERE folder = ? AND file = ?", (folder, file))


def forget_unread(db: sqlite3.Connection, folder: str) -> None:
    db.execute("DELETE FROM skipped WHERE folder = ? AND day IS NULL", (folder,))


def tables_on(db: sqlite3.Connection, day: date) -> dict[str, TableDay]:
    """By table. A folder's record of a day is a bare digest."""
    query = "SELECT folder, fingerprint FROM taken_in WHERE day = ? AND fingerprint LIKE '[%'"
    rows = db.execute(query, (str(day),))
    return {table: msgspec.json.decode(body, type=TableDay) for table, body in rows}


def mark_table(db: sqlite3.Connection, table: str, day: date, record: TableDay) -> None:
    mark(db, table, day, msgspec.json.encode(record).decode())


def table_days(db: sqlite3.Connection, table: str, first: date, last: date) -> list[date]:
    query = "SELECT day FROM taken_in WHERE folder = ? AND day BETWEEN ? AND ?"
    return [date.fromisoformat(day) for (day,) in db.execute(query, (table, str(first), str(last)))]


def table_plants(db: sqlite3.Connection, table: str, first: date, last: date) -> Iterator[str]:
    for day in table_days(db, table, first, last):
        yield from {plant for plant, _ in tables_on(db, day)[table].keys}


def remove_looks(db: sqlite3.Connection, keys: Iterable[LookKey]) -> None:
    rows = ((str(taken.date()), plant, taken.isoformat()) for plant, taken in keys)
    db.executemany("DELETE FROM looks WHERE day = ? AND plant = ? AND taken = ?", rows)


def forget_unseen(db: sqlite3.Connection, plants: Collection[str]) -> set[str]:
    """Forget those of the plants that have no look left, and return them."""
    if not plants:
        return set()
    gone = set(plants) - {plant for (plant,) in db.execute("SELECT DISTINCT plant FROM looks")}
    for table in ("states", "latest"):
        db.executemany(f"DELETE FROM {table} WHERE plant = ?", [(plant,) for plant in gone])
    TABLE_PLANTS.put(db, [plant for plant in TABLE_PLANTS.get(db) or () if plant.id not in gone])
    return gone
