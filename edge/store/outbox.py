"""Messages that wait for the broker. Every function works inside the caller's transaction."""

import contextlib
import sqlite3
from collections.abc import Container, Iterable
from typing import NamedTuple

from edge.core.message import Message

SCHEMA = (
    # AUTOINCREMENT: the id of a picture replaced while in flight must not pass to its successor.
    """CREATE TABLE outbox (
        id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, payload BLOB NOT NULL,
        retain INTEGER NOT NULL, refused INTEGER NOT NULL DEFAULT 0)""",
    "CREATE INDEX outbox_by_topic ON outbox (topic)",
    # What the broker should hold once the outbox is empty.
    """CREATE TABLE outbox_retained (
        topic TEXT PRIMARY KEY, plant TEXT, day TEXT, newest_only INTEGER NOT NULL,
        payload BLOB NOT NULL)""",
    "CREATE TABLE outbox_once (id TEXT PRIMARY KEY) WITHOUT ROWID",
)


class Queued(NamedTuple):
    id: int
    message: Message


def put(db: sqlite3.Connection, messages: Iterable[Message]) -> None:
    """Queue those that are new or changed. Putting the same messages again changes nothing."""
    for message in messages:
        if message.once is not None and not _is_first(db, message.once):
            continue
        if message.retain and not _update_retained(db, message):
            continue
        if message.newest_only:
            db.execute("DELETE FROM outbox WHERE topic = ?", (message.topic,))
        _append(db, message)


def waiting(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT count(*) FROM outbox").fetchone()[0])


def next_batch(db: sqlite3.Connection, after: int, held: Container[str], size: int) -> list[Queued]:
    """The oldest messages past an id, ending before any retained topic comes round again.

    With one message in flight per retained topic, no refusal or resend can reorder that topic.
    """
    batch: list[Queued] = []
    query = "SELECT id, topic, payload, retain FROM outbox WHERE id > ? ORDER BY id"
    with contextlib.closing(db.execute(query, (after,))) as rows:
        for row_id, topic, payload, retain in rows:
            if topic in held:
                continue
            if len(batch) == size or (retain and any(q.message.topic == topic for q in batch)):
                break
            batch.append(Queued(row_id, Message(topic, payload, bool(retain))))
    return batch


def remove(db: sqlite3.Connection, row_id: int) -> None:
    db.execute("DELETE FROM outbox WHERE id = ?", (row_id,))


def mark_refused(db: sqlite3.Connection, row_id: int) -> None:
    db.execute("UPDATE outbox SET refused = 1 WHERE id = ?", (row_id,))


def retained_topics(db: sqlite3.Connection) -> dict[str, str | None]:
    """Each retained topic with the plant it belongs to."""
    return {row[0]: row[1] for row in db.execute("SELECT topic, plant FROM outbox_retained")}


def withdraw(db: sqlite3.Connection, topic: str) -> None:
    """Clear a retained topic at the broker, after the results that still wait for it."""
    [(newest_only,)] = db.execute(
        "DELETE FROM outbox_retained WHERE topic = ? RETURNING newest_only", (topic,)
    )
    if newest_only:
        dropped = db.execute("DELETE FROM outbox WHERE topic = ? RETURNING refused", (topic,))
        if any(refused for (refused,) in dropped.fetchall()):
            return  # the broker would refuse the clearing too, for ever
    _append(db, Message(topic, b""))


def restore(db: sqlite3.Connection) -> None:
    """Queue every retained message again, for a broker that has lost them."""
    db.execute(
        """INSERT INTO outbox (topic, payload, retain) SELECT topic, payload, 1
        FROM outbox_retained WHERE topic NOT IN (SELECT topic FROM outbox) ORDER BY rowid"""
    )


def _append(db: sqlite3.Connection, message: Message) -> None:
    db.execute(
        "INSERT INTO outbox (topic, payload, retain) VALUES (?, ?, ?)",
        (message.topic, message.payload, message.retain),
    )


def _is_first(db: sqlite3.Connection, once: str) -> bool:
    return db.execute("INSERT OR IGNORE INTO outbox_once VALUES (?)", (once,)).rowcount > 0


def _update_retained(db: sqlite3.Connection, message: Message) -> bool:
    day = message.day.isoformat() if message.day else ""
    changed = db.execute(
        """INSERT INTO outbox_retained VALUES (?, ?, ?, ?, ?) ON CONFLICT (topic)
        DO UPDATE SET day = excluded.day, payload = excluded.payload
        WHERE excluded.day >= day AND excluded.payload != payload""",
        (message.topic, message.plant, day, message.newest_only, message.payload),
    )
    return changed.rowcount > 0
