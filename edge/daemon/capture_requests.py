"""`capture` commands on their way from the MQTT thread to the daemon's, and their results."""

import sqlite3
import threading

import msgspec

from edge.core.message import Message
from edge.mqtt.commands import Answer, RequestId
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import transaction


class CaptureRequests:
    def __init__(self, db: sqlite3.Connection, rig: str) -> None:
        self._db, self._topic = db, Topics(rig).answer
        self._lock = threading.Lock()
        self._waiting: list[RequestId] = []
        self._taken: list[RequestId] = []
        self.arrived = threading.Event()

    def add(self, request: RequestId) -> None:
        """The one method for other threads."""
        with self._lock:
            self._waiting.append(request)
            self.arrived.set()

    def take(self) -> None:
        """Those that wait now share the look that begins. Later ones get another."""
        with self._lock:
            self._taken += self._waiting
            self._waiting = []
            self.arrived.clear()

    def answer(self, message: str, *, ok: bool) -> None:
        """Through the outbox, so that it follows the verdicts and outlasts a broker's absence."""
        if not self._taken:
            return
        answers = (Answer(id=request, ok=ok, message=message) for request in self._taken)
        payloads = map(msgspec.json.encode, answers)
        with transaction(self._db):
            outbox.put(self._db, (Message(self._topic, each, retain=False) for each in payloads))
        self._taken = []

    def refuse_all(self, message: str) -> None:
        self.take()
        self.answer(message, ok=False)
