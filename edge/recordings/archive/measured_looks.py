"""The archive's file of one view's looks on one day that were kept without their frames."""

from datetime import date, datetime, time
from pathlib import Path

import msgspec

from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.recordings.files import TOO_NEW, read_limited, write_atomically

LOOKS_ENDING = "_looks.json"
VERSION = 1
MAX_FILE_MB = 100


class MeasuredLook(msgspec.Struct, frozen=True, omit_defaults=True):
    observation: Observation
    # Only where the models voted on this look: the bundle's id, and what it kept of the frames.
    features: tuple[str, bytes] | None = None


class MeasuredLooks(msgspec.Struct, frozen=True):
    version: int
    view: str
    day: date
    window: tuple[time, time]  # the rig's, which helps decide which look is a plant's best
    looks: list[MeasuredLook]

    def __post_init__(self) -> None:
        moments = [look.observation.taken for look in self.looks]
        if any(end.tzinfo for end in self.window) or any(taken.tzinfo for taken in moments):
            raise ValueError("its times must have no zone")
        if self.window[0] >= self.window[1] or any(taken.date() != self.day for taken in moments):
            raise ValueError("its window or its times make no sense")

    def by_moment(self) -> dict[datetime, list[MeasuredLook]]:
        moments: dict[datetime, list[MeasuredLook]] = {}
        for look in self.looks:
            moments.setdefault(look.observation.taken, []).append(look)
        return moments


class _Versioned(msgspec.Struct):
    version: int


def write_looks(folder: Path, looks: MeasuredLooks) -> None:
    path = folder / str(looks.day) / f"{looks.view}{LOOKS_ENDING}"
    content = msgspec.json.encode(looks)
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


def read_looks(path: Path) -> MeasuredLooks:
    content = read_limited(path, MAX_FILE_MB)
    try:
        if msgspec.json.decode(content, type=_Versioned).version != VERSION:
            raise InputError(TOO_NEW)
        return msgspec.json.decode(content, type=MeasuredLooks)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"its measurements cannot be read: {error}") from None
