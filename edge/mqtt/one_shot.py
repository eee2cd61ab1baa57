"""Short connections, for commands that exit: to deliver the outbox, or to test the broker."""

import contextlib
import secrets
from pathlib import Path

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.mqtt.connecting import connected
from edge.mqtt.link import ConnectionClosedError, Link
from edge.mqtt.outbox_sender import OutboxSender
from edge.mqtt.presence import fill_in_status
from edge.mqtt.sending import CONNECTION_CLOSED, describe_refusal, send
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import connect

TIMEOUT_S = 6.0  # to connect, and again for each reply


def _connect(rig: str, settings: Mqtt) -> contextlib.AbstractContextManager[Link]:
    """Not under the daemon's id: the broker would disconnect the daemon and publish its will."""
    return connected(settings, f"edge-{rig}-{secrets.token_hex(3)}", TIMEOUT_S)


def deliver(database_path: Path, rig: str, settings: Mqtt) -> None:
    """Empty the outbox, or raise NotDeliveredError with the cause."""
    sender = OutboxSender(database_path, rig, settings, TIMEOUT_S)
    with contextlib.closing(connect(database_path)) as db:
        try:
            with contextlib.suppress(ConnectionClosedError), _connect(rig, settings) as link:
                fill_in_status(link, db, Topics(rig))
            for _ in sender.batches(db):
                pass
            problem = sender.refusal
        except NotDeliveredError as error:
            problem = str(error)
        if problem and (left := outbox.waiting(db)):
            raise NotDeliveredError(
                f"{problem}. The results are stored; the next run sends what waits ({left})."
            )


def check_broker(rig: str, settings: Mqtt) -> str:
    """Log in and publish a test message. Return what was found, or raise NotDeliveredError."""
    probe = Topics(rig).probe
    with _connect(rig, settings) as link:
        try:
            [refusal] = send(link, [probe])
        except ConnectionClosedError:
            refusal = CONNECTION_CLOSED
        if refusal:
            raise NotDeliveredError(describe_refusal(link, probe, refusal))
    how = f"MQTT {'5' if link.version_5 else '3.1.1'}, {'TLS' if settings.uses_tls else 'no TLS'}"
    if not (link.version_5 or settings.read_back):
        return f"{settings.address} answers ({how}); with read_back off, refusals go unseen"
    return f"{settings.address} accepts messages ({how})"
