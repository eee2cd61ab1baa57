"""A message for the broker, and how the outbox treats it."""

import datetime

import msgspec


class Message(msgspec.Struct, frozen=True):
    topic: str
    payload: bytes
    retain: bool = True
    day: datetime.date | None = None  # a retained topic never goes back to an earlier day
    plant: str | None = None  # whose removal clears the topic
    once: str | None = None  # an id that is queued only once, ever
    newest_only: bool = False  # replaces whatever is still waiting for its topic
