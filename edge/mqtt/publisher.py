"""The daemon's connection to the broker, kept for a whole season."""

import contextlib
import logging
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
from edge.mqtt.link import ConnectionClosedError
from edge.mqtt.outbox_sender import OutboxSender
from edge.mqtt.presence import Presence
from edge.mqtt.sending import CONNECTION_CLOSED, describe_refusal
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import connect

TIMEOUT_S = 20.0
IDLE_S = 15.0  # between checks for messages that other processes have queued
RETRY_REFUSED_S = 600.0
RECONNECT_S = (1.0, 60.0)
SHUTDOWN_S = 5.0

log = logging.getLogger(__name__)


class Publisher:
    """Keeps the rig online and its outbox empty. `on_command` is called on its thread."""

    def __init__(
        self, database_path: Path, rig: str, settings: Mqtt, on_command: Callable[[Command], str]
    ) -> None:
        self.problem: str | None = None
        self._path, self._rig, self._settings = database_path, rig, settings
        self._on_command = on_command
        self._reset_sender()
        self._backoff = RECONNECT_S[0]
        self._stop_deadline = float("inf")
        self._stopping = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="mqtt", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Send what can be sent in a few seconds, and publish `offline`."""
        self._stop_deadline = time.monotonic() + SHUTDOWN_S / 2
        self._stopping = True
        self.wake()
        self._thread.join(SHUTDOWN_S)

    def wake(self) -> None:
        """Call after committing messages."""
        self._wake.set()

    def _run(self) -> None:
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
            self._wake.clear()
            self._wake.wait(0 if self._stopping else self._backoff)
            self._backoff = min(2 * self._backoff, RECONNECT_S[1])

    def _stay_online(self, db: sqlite3.Connection) -> None:
        topics = Topics(self._rig)
        with connected(self._settings, f"edge-{self._rig}", TIMEOUT_S, will=topics.offline) as link:
            link.activity = self._wake
            presence = Presence(link, topics, self._on_command)
            try:
                login_problem = presence.go_online(db)
            except ConnectionClosedError:  # how some brokers refuse the status
                self._send(db, lambda: None)  # the results may still go
                refusal = describe_refusal(link, topics.online, CONNECTION_CLOSED)
                raise NotDeliveredError(refusal) from None
            self._reset_sender()  # a broker that has restarted may have a new access list
            online_since = time.monotonic()
            while True:
                last_pass = self._stopping
                self._report(self._send(db, presence.handle_messages) or login_problem)
                if last_pass:
                    return presence.go_offline()
                self._wake.wait(IDLE_S)
                self._wake.clear()
                presence.handle_messages()
                if time.monotonic() - online_since > IDLE_S:
                    self._backoff = RECONNECT_S[0]

    def _send(self, db: sqlite3.Connection, between_batches: Callable[[], None]) -> str | None:
        """Return the problem, if something has to stay in the outbox."""
        if time.monotonic() >= self._retry_at:
            self._reset_sender()
        batches = self._sender.batches(db)
        while time.monotonic() < self._stop_deadline:
            try:
                next(batches)
            except StopIteration:
                break
            except NotDeliveredError as error:
                return str(error)
            between_batches()
        return self._sender.refusal if self._sender.refusal and outbox.waiting(db) else None

    def _reset_sender(self) -> None:
        self._sender = OutboxSender(self._path, self._rig, self._settings, TIMEOUT_S)
        self._retry_at = time.monotonic() + RETRY_REFUSED_S

    def _report(self, problem: str | None) -> None:
        if problem != self.problem:
            log.log(logging.WARNING if problem else logging.INFO, "MQTT: %s", problem or "working")
        self.problem = problem
