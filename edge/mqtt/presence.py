"""The rig's status and its commands. A missing status means the broker lost what it retained."""

import logging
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
    if link.wait_for_message(topics.status, sending.SHORT_WAIT_S):
        return
    # Silence proves nothing to an account that may not read.
    [no_echo] = sending.send_and_read_back(link, [topics.probe])
    if not no_echo and not link.wait_for_message(topics.status, 0):
        with transaction(db):
            outbox.restore(db)
        link.publish_one(topics.offline)


class Presence:
    """For the daemon, on the connection that carries its will."""

    def __init__(self, link: Link, topics: Topics, on_command: Callable[[Command], str]) -> None:
        self._link, self._topics, self._on_command = link, topics, on_command

    def go_online(self, db: sqlite3.Connection) -> str | None:
        """Publish `online`. Return what the broker would not allow."""
        link, topics = self._link, self._topics
        denied = link.settings.commands and link.subscribe([topics.command], qos=1)
        with link.subscribed([topics.status]):
            had_status = link.wait_for_message(topics.status, sending.SHORT_WAIT_S)
            refusal = link.publish_one(topics.online)
            readable = not refusal and link.wait_for_message(topics.status, sending.ECHO_WAIT_S)
        if refusal:
            link.subscribe([topics.status])  # detects a disconnect, if one follows
            return sending.describe_refusal(link, topics.online, refusal)
        if readable:
            link.subscribe([topics.status])
            if not had_status:
                with transaction(db):
                    outbox.restore(db)
        return (
            f"{link.name} does not let the rig read {topics.command} ({denied})" if denied else None
        )

    def handle_messages(self) -> None:
        link, topics = self._link, self._topics
        for received in link.take_messages():
            if received.topic == topics.status and received.payload == topics.offline.payload:
                link.publish_one(topics.online)  # that was the late will of an earlier connection
            elif received.topic == topics.command and received.payload and not received.retain:
                reply = msgspec.json.encode(answer(received.payload, self._on_command))
                message = Message(topics.answer, reply, retain=False)
                if refusal := link.publish_one(message):
                    log.warning("MQTT: %s", sending.describe_refusal(link, message, refusal))

    def go_offline(self) -> None:
        self._link.publish_one(self._topics.offline)  # a clean disconnect cancels the will
