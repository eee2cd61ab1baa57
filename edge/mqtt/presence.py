"""The rig's status and its commands. A missing status also tells that the broker has forgotten."""

import logging
import socket
import sqlite3
from collections.abc import Callable

import msgspec

from edge.core.message import Message
from edge.mqtt import sending
from edge.mqtt.commands import Command, answer
from edge.mqtt.link import Link
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import transaction

log = logging.getLogger(__name__)


def fill_in_status(link: Link, db: sqlite3.Connection, topics: Topics) -> None:
    """For a folder run. The status is the daemon's, so it is written only where there is none."""
    link.subscribe([topics.status])
    if link.hears(topics.status, sending.SHORT_WAIT_S):
        return
    # Silence proves nothing to an account that may not read.
    [unheard] = sending.send_and_read_back(link, [topics.probe])
    if not unheard and not link.hears(topics.status, 0):
        with transaction(db):
            outbox.restore(db)
        link.publish_one(topics.offline)


class Presence:
    """For the daemon, on the connection that carries its will."""

    def __init__(self, link: Link, topics: Topics, on_command: Callable[[Command], str]) -> None:
        self._link, self._topics, self._on_command = link, topics, on_command

    def arrive(self, db: sqlite3.Connection) -> str | None:
        """Say online. Return what the broker would not allow."""
        link, topics = self._link, self._topics
        deaf = link.settings.commands and link.subscribe([topics.command], qos=1)
        with link.listening([topics.status]):
            remembered = link.hears(topics.status, sending.SHORT_WAIT_S)
            refusal = link.publish_one(topics.online)
            readable = not refusal and link.hears(topics.status, sending.ECHO_WAIT_S)
        if refusal:
            link.subscribe([topics.status])  # brings a hang-up to light, if one follows
            return sending.describe_refusal(link, topics.online, refusal)
        if readable:
            link.subscribe([topics.status])
            if not remembered:
                with transaction(db):
                    outbox.restore(db)
        return f"{link.name} does not let the rig read {topics.command} ({deaf})" if deaf else None

    def serve(self, seconds: float = 0, bell: socket.socket | None = None) -> None:
        """Keep the connection alive and deal with what has come, waiting at most this long."""
        link, topics = self._link, self._topics
        link.pump(0 if link.inbox else seconds, bell)
        for _ in range(len(link.inbox)):
            mail = link.inbox.popleft()
            if mail.topic == topics.status and mail.payload == topics.offline.payload:
                link.publish_one(topics.online)  # that was the late will of an earlier connection
            elif mail.topic == topics.command and mail.payload and not mail.retain:
                reply = msgspec.json.encode(answer(mail.payload, self._on_command))
                message = Message(topics.answer, reply, retain=False)
                if refusal := link.publish_one(message):
                    log.warning("MQTT: %s", sending.describe_refusal(link, message, refusal))

    def leave(self) -> None:
        self._link.publish_one(self._topics.offline)  # a polite goodbye cancels the will
