"""The estimator's latest states. They can always be rebuilt from the looks."""

import sqlite3
from datetime import date, timedelta

WATERED_DAYS = 3  # a watering this long before a reset still counts for it


def state_before(db: sqlite3.Connection, day: date) -> bytes | None:
    query = "SELECT body FROM estimator WHERE day < ? ORDER BY day DESC LIMIT 1"
    row = db.execute(query, (str(day),)).fetchone()
    return row[0] if row else None


def save_state(db: sqlite3.Connection, day: date, state: bytes | None) -> None:
    """The one before it stays too, for judging this day again. Later ones no longer hold."""
    db.execute(
        """DELETE FROM estimator
           WHERE day IS NOT (SELECT max(day) FROM estimator WHERE day < ?)""",
        (str(day),),
    )
    if state:
        db.execute("INSERT INTO estimator VALUES (?, ?)", (str(day), state))


def days_with_looks(db: sqlite3.Connection, after: date | None, before: date) -> list[date]:
    query = "SELECT DISTINCT day FROM looks WHERE day > ? AND day < ? ORDER BY day"
    return [
        date.fromisoformat(day) for (day,) in db.execute(query, (str(after or ""), str(before)))
    ]


def resets_between(db: sqlite3.Connection, first: date, before: date) -> set[str]:
    query = "SELECT plant FROM resets WHERE day >= ? AND day < ?"
    return {plant for (plant,) in db.execute(query, (str(first), str(before)))}


def marked_watered(db: sqlite3.Connection, first: date, before: date) -> set[str]:
    """Plants that the grower marked as watered around then. Rows of events.csv do not count."""
    query = "SELECT plant FROM waterings WHERE day >= ? AND day < ?"
    since = first - timedelta(WATERED_DAYS)
    return {plant for (plant,) in db.execute(query, (str(since), str(before)))}
