"""Stores what was seen: every look, and the pictures of the best one of each plant and day."""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from msgspec.json import encode

from edge.core.observation import Observation
from edge.store import key_value

PICTURE_DAYS = 200  # a long season; measures and verdicts are kept for ever

Pictures = tuple[bytes | None, bytes | None]  # the photo and thermal thumbnails


@dataclass(frozen=True)
class Evidence:
    observation: Observation
    features: tuple[str, bytes] | None = None  # a bundle's id, and what it keeps of the frames
    pictures: Pictures | None = None


def keep(db: sqlite3.Connection, evidence: Evidence, merit: int) -> None:
    """Store a look. Its features and pictures become the day's, unless a better look's are."""
    seen = evidence.observation
    key = str(seen.day), seen.plant
    keep_looks(db, [(seen, merit)])
    # A table's row may be the better look, but it brings no frames.
    better = """SELECT 1 FROM looks WHERE day = ? AND plant = ? AND (merit, taken) > (?, ?)
        AND (EXISTS (SELECT 1 FROM features WHERE (day, plant) = (looks.day, looks.plant))
          OR EXISTS (SELECT 1 FROM pictures WHERE (day, plant) = (looks.day, looks.plant)))"""
    if db.execute(better, (*key, merit, seen.taken.isoformat())).fetchone():
        return
    for table in ("ballots", "features", "pictures"):
        db.execute(f"DELETE FROM {table} WHERE day = ? AND plant = ?", key)
    if evidence.features:
        db.execute("INSERT INTO features VALUES (?, ?, ?, ?)", (*key, *evidence.features))
    if evidence.pictures:
        db.execute("INSERT INTO pictures VALUES (?, ?, ?, ?)", (*key, *evidence.pictures))


def keep_looks(db: sqlite3.Connection, looks: Iterable[tuple[Observation, int]]) -> None:
    """Store looks, each with its merit. One replaces the same plant's at the same moment."""
    rows = [
        ((taken := seen.taken.isoformat())[:10], seen.plant, merit, taken, encode(seen))
        for seen, merit in looks
    ]
    db.executemany("REPLACE INTO looks VALUES (?, ?, ?, ?, ?)", rows)
    if rows:
        mark_unjudged(db, date.fromisoformat(min(row[0] for row in rows)))


def mark_unjudged(db: sqlite3.Connection, day: date) -> None:
    if day < (key_value.JUDGE_FROM.get(db) or date.max):
        key_value.JUDGE_FROM.put(db, day)


def first_seen(db: sqlite3.Connection, digest: str, view: str, taken: datetime) -> tuple[str, str]:
    """The view and time at which a frame with this digest first came, which may be now."""
    db.execute("INSERT OR IGNORE INTO digests VALUES (?, ?, ?)", (digest, view, taken.isoformat()))
    first: tuple[str, str] = db.execute(
        "SELECT view, taken FROM digests WHERE digest = ?", (digest,)
    ).fetchone()
    return first


def encoded_days(
    db: sqlite3.Connection, plant: str, bundle: str, days: Sequence[date]
) -> dict[date, bytes]:
    """What this bundle kept of the plant, on those of the days that it saw it."""
    rows = db.execute(
        f"""SELECT day, data FROM features
            WHERE plant = ? AND bundle = ? AND day IN ({",".join("?" * len(days))})""",
        (plant, bundle, *map(str, days)),
    )
    return {date.fromisoformat(day): data for day, data in rows}


def prune(db: sqlite3.Connection, day: date) -> None:
    oldest = str(day - timedelta(PICTURE_DAYS))
    for table in ("features", "pictures"):
        db.execute(f"DELETE FROM {table} WHERE day < ?", (oldest,))


def judged(db: sqlite3.Connection, day: date) -> None:
    """Move JUDGE_FROM past a judged day, so that an interrupted run resumes at the next."""
    (following,) = db.execute(
        """SELECT min(day) FROM (SELECT min(day) AS day FROM looks WHERE day > :day
           UNION ALL SELECT min(day) FROM days WHERE day > :day)""",
        {"day": str(day)},
    ).fetchone()
    if key_value.JUDGE_FROM.get(db) == day:
        key_value.JUDGE_FROM.clear(db)
    if following:
        mark_unjudged(db, date.fromisoformat(following))
