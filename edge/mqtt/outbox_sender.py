"""Moving messages from the outbox to the broker, in order, and only on its word."""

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
from edge.mqtt.link import HungUpError, Link
from edge.mqtt.sending import HUNG_UP, describe_refusal, send
from edge.store import outbox
from edge.store.database import transaction


class OutboxSender:
    """One pass over the outbox, on connections of its own: some brokers refuse by hanging up.

    A refused message stays, and so do the later ones for its retained topic, to keep their order.
    """

    def __init__(self, database_path: Path, rig: str, settings: Mqtt, patience: float) -> None:
        self._settings, self._patience = settings, patience
        self._lock_path = database_path.with_suffix(".sending")
        # The same id each time, so that the broker drops an earlier, half-dead connection and
        # the old state that may still be on its way down it.
        place = f"{socket.gethostname()}:{database_path.resolve()!r}"
        self._client_id = f"edge-{rig}-{hashlib.sha256(place.encode()).hexdigest()[:6]}"
        self._position = 0
        self._held: set[str] = set()
        self.refusal: str | None = None

    def batches(self, db: sqlite3.Connection) -> Iterator[None]:
        """Send all that has not been tried yet, yielding now and then so the caller can work."""
        if not self._next(db, 1):
            return
        with self._lock_path.open("a") as lock:
            yield from self._wait_for_turn(db, lock.fileno())
            after_hang_up = False
            while self._next(db, 1):
                with (
                    contextlib.suppress(HungUpError),
                    connected(self._settings, self._client_id, self._patience) as link,
                ):
                    if after_hang_up:
                        self._try_suspect(db, link)
                    while batch := self._next(db, link.window):
                        self._send(db, link, batch)
                        yield
                after_hang_up = True
                yield

    def _next(self, db: sqlite3.Connection, size: int) -> list[outbox.Queued]:
        return outbox.next_batch(db, self._position, self._held, size)

    def _wait_for_turn(self, db: sqlite3.Connection, lock: int) -> Iterator[None]:
        """Two senders could each hold a different day's state for one topic."""
        left, changed = -1, 0.0
        while True:
            with contextlib.suppress(BlockingIOError):
                return fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if (now_left := outbox.waiting(db)) != left:
                left, changed = now_left, time.monotonic()
            if time.monotonic() - changed > self._patience / 2:
                raise NotDeliveredError("another edge-capture is still trying to send this outbox")
            time.sleep(0.1)
            yield

    def _try_suspect(self, db: sqlite3.Connection, link: Link) -> None:
        """Alone on a fresh connection, a message is to blame if the broker hangs up again."""
        batch = self._next(db, 1)
        try:
            self._send(db, link, batch)
        except HungUpError:
            self._settle(db, link, batch, [HUNG_UP])
            raise

    def _send(self, db: sqlite3.Connection, link: Link, batch: list[outbox.Queued]) -> None:
        refusals: list[str | None] = []
        try:
            for refusal in send(link, [queued.message for queued in batch], bool(self.refusal)):
                refusals.append(refusal)  # one by one: those answered before a hang-up count
        finally:
            self._settle(db, link, batch, refusals)

    def _settle(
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
                    self._held.add(message.topic)
                self.refusal = self.refusal or describe_refusal(link, message, refusal)
        self._position = position  # only now: a failed commit must not skip anything
