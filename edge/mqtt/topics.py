"""Which payload goes to which topic, and how the outbox treats it."""

import datetime
import re

import msgspec

from edge.core.message import Message
from edge.core.payloads import Alert, Health, State, Summary


def escape(text: str, unsafe: str, mark: str) -> str:
    """Encode each unsafe character as marked hex bytes, so that distinct texts stay distinct."""

    def encode(found: re.Match[str]) -> str:
        return "".join(f"{mark}{byte:02X}" for byte in found[0].encode(errors="surrogatepass"))

    return re.sub(unsafe, encode, text)


def level(name: str) -> str:
    """Any text as one topic level. URL decoding gives the text back."""
    return escape(name, r"[^\w.-]", "%")


class Topics:
    def __init__(self, rig: str) -> None:
        self.root = f"greenhouse/{level(rig)}/"
        self.status = self.root + "status"
        self.command = self.root + "command"
        self.answer = self.root + "answer"
        self.alert_topic = self.root + "alert"
        self.summary_topic = self.root + "summary"
        self.health_topic = self.root + "health"
        self.bench_image_topic = self.root + "bench/image"
        self.online = Message(self.status, b"online")
        self.offline = Message(self.status, b"offline")
        self.probe = Message(self.root + "check", b"{}", retain=False)

    def state_topic(self, plant: str) -> str:
        return f"{self.root}plant/{level(plant)}/state"

    def image_topic(self, plant: str) -> str:
        return f"{self.root}plant/{level(plant)}/image"

    def state(self, state: State) -> Message:
        payload = msgspec.json.encode(state)
        return Message(self.state_topic(state.plant), payload, day=state.date, plant=state.plant)

    def alert(self, alert: Alert) -> Message:
        return Message(self.alert_topic, msgspec.json.encode(alert), retain=False, once=alert.id)

    def summary(self, summary: Summary) -> Message:
        return Message(self.summary_topic, msgspec.json.encode(summary), day=summary.date)

    def health(self, health: Health) -> Message:
        return Message(self.health_topic, msgspec.json.encode(health), newest_only=True)

    def image(self, plant: str, day: datetime.date, jpeg: bytes) -> Message:
        return Message(self.image_topic(plant), jpeg, day=day, plant=plant, newest_only=True)

    def bench_image(self, day: datetime.date, png: bytes) -> Message:
        return Message(self.bench_image_topic, png, day=day, newest_only=True)
