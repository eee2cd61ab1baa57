"""Stores the waterings that were reported by a command."""

import sqlite3
from collections.abc import Iterable
from datetime import date, datetime

from edge.core.watering import CommandedWatering


def add(db: sqlite3.Connection, waterings: Iterable[CommandedWatering]) -> None:
    rows = (
        (str(at.date()), plant, at.isoformat(), answers and str(answers))
        for plant, at, answers in waterings
    )
    db.executemany("REPLACE INTO waterings VALUES (?, ?, ?, ?)", rows)


def relevant_to(db: sqlite3.Connection, first: date, day: date) -> list[CommandedWatering]:
    """Those from `first` to `day`, and those that answered that day's verdicts."""
    rows = db.execute(
        """SELECT plant, at, answers FROM waterings
           WHERE day >= :first AND (day <= :day OR answers = :day)""",
        {"first": str(first), "day": str(day)},
    )
    return [
        CommandedWatering(
            plant, datetime.fromisoformat(at), answers and date.fromisoformat(answers)
        )
        for plant, at, answers in rows
    ]
