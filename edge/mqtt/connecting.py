"""Opening a link, and saying in the user's words why it could not be opened."""

import contextlib
import socket
import ssl
import time
from collections.abc import Iterator

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.core.message import Message
from edge.mqtt.link import HungUpError, Link

BAD_LOGIN = ("Not authorized", "Bad user name or password")


@contextlib.contextmanager
def connected(
    settings: Mqtt, client_id: str, patience: float, will: Message | None = None
) -> Iterator[Link]:
    try:
        link = _negotiate(settings, client_id, patience, will)
    except (OSError, HungUpError) as error:
        raise NotDeliveredError(_explain(error, settings)) from error
    with contextlib.ExitStack() as stack:
        stack.callback(link.close, politely=False)
        yield link
        link.close(politely=True)


def _negotiate(settings: Mqtt, client_id: str, patience: float, will: Message | None) -> Link:
    deadline = time.monotonic() + patience

    def attempt(version_5: bool) -> Link:
        link = Link(settings, client_id, version_5, patience)
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(link.close, politely=False)
            code = link.connect(will, deadline)
            if code == "Unsupported protocol version":
                raise HungUpError
            if code.is_failure:
                cure = ": check the username, password and access list" if code in BAD_LOGIN else ""
                raise NotDeliveredError(f"{link.name} refused the login ({code}){cure}")
            on_failure.pop_all()
        return link

    if settings.protocol != "auto":
        return attempt(settings.protocol == "5")
    try:
        return attempt(version_5=True)
    except HungUpError:  # as older brokers do when they meet MQTT 5
        return attempt(version_5=False)


def _explain(error: Exception, settings: Mqtt) -> str:
    broker = f"the broker at {settings.address}"
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"the certificate of {broker} is not trusted ({error.verify_message}): "
            "check mqtt.ca_file, that mqtt.host is the name on it, and this computer's clock"
        )
    if isinstance(error, ssl.SSLError | HungUpError | ConnectionResetError):
        need = "a client certificate (mqtt.cert_file), or no TLS" if settings.uses_tls else "TLS"
        return (
            f"{broker} hung up before the login: it may want {need} on this port, "
            "or another mqtt.protocol"
        )
    if isinstance(error, socket.gaierror):
        return f"{broker} is unreachable: its name was not found; check mqtt.host"
    cause = getattr(error, "strerror", None) or "no answer"
    return f"{broker} is unreachable ({cause}): check that it is running, and mqtt.host and port"
