"""What `edge-rig doctor` reports."""

from typing import Literal

from msgspec import Struct


class Finding(Struct, frozen=True):
    check: str
    result: Literal["ok", "warning", "fault"]
    text: str
    remedy: str | None = None
