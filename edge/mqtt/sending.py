"""Publishing, and finding out whether the broker really accepted each message."""

from collections.abc import Iterator, Sequence

from edge.core.message import Message
from edge.mqtt.link import Link

ECHO_WAIT_S = 2.0
SHORT_WAIT_S = 0.2
CONNECTION_CLOSED = "it closed the connection"
NO_ECHO = (
    "it did not come back, which under MQTT 3.1.1 is the only sign of a refusal; "
    "for an account that may write but not read, set mqtt.read_back: false"
)


def send(link: Link, messages: Sequence[Message], short_wait: bool = False) -> Iterator[str | None]:
    """For each message in turn, None if the broker accepted it, else why not."""
    if link.version_5 or not link.settings.read_back:
        return link.publish(messages)
    return send_and_read_back(link, messages, short_wait)


def send_and_read_back(
    link: Link, messages: Sequence[Message], short_wait: bool = False
) -> Iterator[str | None]:
    seconds = SHORT_WAIT_S if short_wait else ECHO_WAIT_S
    with link.subscribed(sorted({message.topic for message in messages})):
        for message, refusal in zip(messages, link.publish(messages), strict=True):
            if refusal or link.wait_for_message(message.topic, seconds, message.payload):
                yield refusal
            else:
                seconds = 0  # the rest of the batch has had the same time to come back
                yield NO_ECHO


def describe_refusal(link: Link, message: Message, refusal: str) -> str:
    remedy = "check its access list and size limit"
    if message.topic.startswith(link.settings.discovery_prefix + "/device/"):
        remedy += ", or set mqtt.home_assistant: false"
    return f"{link.name} refused {message.topic} ({refusal}): {remedy}"
