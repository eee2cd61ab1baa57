"""Sends the outbox in order, and removes a message only once the broker has accepted it."""

import contextlib
import fcntl
import hashlib
import socket
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.mqtt.connecting import connected
from edge.mqtt.link import ConnectionClosedError, Link
from edge.mqtt.sending import CONNECTION_CLOSED, describe_refusal, send
from edge.store import outbox
from edge.store.database import transaction


class OutboxSender:
    """One pass over the outbox, on connections of its own: some brokers refuse by disconnecting.

    A refused message stays, and so do the later ones for its retained topic, to keep their order.
    """

    def __init__(self, database_path: Path, rig: str, settings: Mqtt, timeout: float) -> None:
        self._settings, self._timeout = settings, timeout
        self._lock_path = database_path.with_suffix(".sending")
        # The same id each time, so that the broker drops an earlier, half-dead connection and
        # the old state that may still be on its way down it.
        place = f"{socket.gethostname()}:{database_path.resolve()!r}"
        self._client_id = f"edge-{rig}-{hashlib.sha256(place.encode()).hexdigest()[:6]}"
        self._position = 0
        self._blocked_topics: set[str] = set()
        self.refusal: str | None = None

    def batches(self, db: sqlite3.Connection) -> Iterator[None]:
        """Send all that has not been tried yet, yielding now and then so the caller can work."""
        if not self._next(db, 1):
            return
        with self._lock_path.open("a") as lock:
            yield from self._acquire_lock(db, lock.fileno())
            after_disconnect = False
            while self._next(db, 1):
                with (
                    contextlib.suppress(ConnectionClosedError),
                    connected(self._settings, self._client_id, self._timeout) as link,
                ):
                    if after_disconnect:
                        self._send_alone(db, link)
                    while batch := self._next(db, link.max_in_flight):
                        self._send(db, link, batch)
                        yield
                after_disconnect = True
                yield

    def _next(self, db: sqlite3.Connection, size: int) -> list[outbox.Queued]:
        return outbox.next_batch(db, self._position, self._blocked_topics, size)

    def _acquire_lock(self, db: sqlite3.Connection, lock: int) -> Iterator[None]:
        """Two senders could each hold a different day's state for one topic."""
        left, changed = -1, 0.0
        while True:
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (now_left := outbox.waiting(db)) != left:
                left, changed = now_left, time.monotonic()
            if time.monotonic() - changed > self._timeout / 2:
                raise NotDeliveredError("another edge-capture is still trying to send this outbox")
            time.sleep(0.1)
            yield

    def _send_alone(self, db: sqlite3.Connection, link: Link) -> None:
        """Alone on a fresh connection, a message is to blame if the broker disconnects again."""
        batch = self._next(db, 1)
        try:
            self._send(db, link, batch)
        except ConnectionClosedError:
            self._record(db, link, batch, [CONNECTION_CLOSED])
            raise

    def _send(self, db: sqlite3.Connection, link: Link, batch: list[outbox.Queued]) -> None:
        refusals: list[str | None] = []
        try:
            for refusal in send(link, [queued.message for queued in batch], bool(self.refusal)):
                refusals.append(refusal)  # one by one: those answered before a disconnect count
        finally:
            self._record(db, link, batch, refusals)

    def _record(
        self,
        db: sqlite3.Connection,
        link: Link,
        batch: list[outbox.Queued],
        refusals: list[str | None],
    ) -> None:
        position = self._position
        with transaction(db):
            for (position, message), refusal in zip(batch, refusals, strict=False):
                if refusal is None:
                    outbox.remove(db, position)
                    continue
                outbox.mark_refused(db, position)
                if message.retain:
                    self._blocked_topics.add(message.topic)
                self.refusal = self.refusal or describe_refusal(link, message, refusal)
        self._position = position  # only now: a failed commit must not skip anything
