"""The daemon's connection to the broker, kept for a whole season."""

import contextlib
import logging
import select
import socket
import sqlite3
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.mqtt.commands import Command
from edge.mqtt.connecting import connected
from edge.mqtt.link import HungUpError
from edge.mqtt.outbox_sender import OutboxSender
from edge.mqtt.presence import Presence
from edge.mqtt.sending import HUNG_UP, describe_refusal
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import connect

PATIENCE_S = 20.0
IDLE_S = 15.0  # between keep-alive checks, and looks for what other commands have queued
RETRY_REFUSED_S = 600.0
RECONNECT_S = (1.0, 60.0)
FAREWELL_S = 5.0

log = logging.getLogger(__name__)


class Publisher:
    """Keeps the rig online and its outbox empty. `on_command` is called on its thread."""

    def __init__(
        self, database_path: Path, rig: str, settings: Mqtt, on_command: Callable[[Command], str]
    ) -> None:
        self.problem: str | None = None
        self._path, self._rig, self._settings = database_path, rig, settings
        self._on_command = on_command
        self._start_sweep()
        self._pause = RECONNECT_S[0]
        self._leave_at = float("inf")
        self._stopping = False
        self._bell, self._button = socket.socketpair()
        self._bell.setblocking(False)
        self._button.setblocking(False)
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Send what can be sent in a few seconds, and say offline."""
        self._leave_at = time.monotonic() + FAREWELL_S / 2
        self._stopping = True
        self.wake()
        self._thread.join(FAREWELL_S)

    def wake(self) -> None:
        """Call after committing messages."""
        with contextlib.suppress(OSError):  # already rung, or stopped
            self._button.send(b".")

    def _run(self) -> None:
        with self._bell, self._button:
            while True:
                last_try = self._stopping
                try:
                    with contextlib.closing(connect(self._path)) as db:
                        return self._stay_online(db)
                except Exception as error:  # a full disk, say; the thread must outlive it
                    known = isinstance(error, NotDeliveredError)
                    self._report(str(error) if known else f"sending failed: {error!r}")
                if last_try:
                    return None
                self._hush()
                select.select([self._bell], [], [], 0 if self._stopping else self._pause)
                self._pause = min(2 * self._pause, RECONNECT_S[1])

    def _stay_online(self, db: sqlite3.Connection) -> None:
        topics = Topics(self._rig)
        with connected(
            self._settings, f"edge-{self._rig}", PATIENCE_S, will=topics.offline
        ) as link:
            presence = Presence(link, topics, self._on_command)
            try:
                trouble = presence.arrive(db)
            except HungUpError:  # how some brokers refuse the status; the results may still go
                self._send(db, lambda: None)
                raise NotDeliveredError(describe_refusal(link, topics.online, HUNG_UP)) from None
            self._start_sweep()  # a broker that has restarted may have a new access list
            arrived = time.monotonic()
            while True:
                self._hush()
                last_round = self._stopping
                self._report(self._send(db, presence.serve) or trouble)
                if last_round:
                    return presence.leave()
                presence.serve(0 if self._stopping else IDLE_S, self._bell)
                if time.monotonic() - arrived > IDLE_S:
                    self._pause = RECONNECT_S[0]

    def _send(self, db: sqlite3.Connection, meanwhile: Callable[[], None]) -> str | None:
        """Return the problem, if something has to stay in the outbox."""
        if time.monotonic() >= self._retry_at:
            self._start_sweep()
        batches = self._sweep.batches(db)
        while time.monotonic() < self._leave_at:
            try:
                next(batches)
            except StopIteration:
                break
            except NotDeliveredError as error:
                return str(error)
            meanwhile()
        return self._sweep.refusal if self._sweep.refusal and outbox.waiting(db) else None

    def _start_sweep(self) -> None:
        self._sweep = OutboxSender(self._path, self._rig, self._settings, PATIENCE_S)
        self._retry_at = time.monotonic() + RETRY_REFUSED_S

    def _hush(self) -> None:
        with contextlib.suppress(BlockingIOError):
            self._bell.recv(65536)

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            log.log(logging.WARNING if problem else logging.INFO, "MQTT: %s", problem or "working")
        self.problem = problem
