"""Connecting to the broker: protocol negotiation, and error messages for the user."""

import contextlib
import socket
import ssl
import time
from collections.abc import Iterator

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.core.message import Message
from edge.mqtt.link import ConnectionClosedError, Link

BAD_LOGIN = ("Not authorized", "Bad user name or password")


@contextlib.contextmanager
def connected(
    settings: Mqtt, client_id: str, timeout: float, will: Message | None = None
) -> Iterator[Link]:
    try:
        link = _negotiate(settings, client_id, timeout, will)
    except (OSError, UnicodeError, ConnectionClosedError) as error:
        raise NotDeliveredError(_explain(error, settings)) from error
    with contextlib.closing(link):
        yield link
        link.disconnect()


def _negotiate(settings: Mqtt, client_id: str, timeout: float, will: Message | None) -> Link:
    deadline = time.monotonic() + timeout

    def attempt(version_5: bool) -> Link:
        link = Link(settings, client_id, version_5, timeout)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(link.close)
            code = link.connect(will, deadline)
            if code == "Unsupported protocol version":
                raise ConnectionClosedError
            if code.is_failure:
                remedy = (
                    ": check the username, password and access list" if code in BAD_LOGIN else ""
                )
                raise NotDeliveredError(f"{link.name} refused the login ({code}){remedy}")
            on_failure.pop_all()
        return link

    if settings.protocol != "auto":
        return attempt(settings.protocol == "5")
    try:
        return attempt(version_5=True)
    except ConnectionClosedError:  # as older brokers do when they meet MQTT 5
        return attempt(version_5=False)


def _explain(error: Exception, settings: Mqtt) -> str:
    broker = f"the broker at {settings.address}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"the certificate of {broker} is not trusted ({error.verify_message}): "
            "check mqtt.ca_file, that mqtt.host is the name on it, and this computer's clock"
        )
    if isinstance(error, ssl.SSLError | ConnectionClosedError | ConnectionResetError):
        need = "a client certificate (mqtt.cert_file), or no TLS" if settings.uses_tls else "TLS"
        return (
            f"{broker} closed the connection before the login: it may want {need} on this port, "
            "or another mqtt.protocol"
        )
    if isinstance(error, socket.gaierror | UnicodeError):  # the latter: a malformed name
        return f"{broker} is unreachable: its name was not found; check mqtt.host"
    cause = getattr(error, "strerror", None) or "no answer"
    return f"{broker} is unreachable ({cause}): check that it is running, and mqtt.host and port"
