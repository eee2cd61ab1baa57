"""The small JSON file beside a shot's frames: the air, the cameras' settings, what the rig knew."""

from pathlib import Path
from typing import Any

import msgspec

from edge.config.scene import Alignment
from edge.core.errors import InputError
from edge.core.frames import Air
from edge.recordings.files import read_limited

SIDECAR_ENDING = "_meta.json"
VERSION = 1


class LookContext(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a replay must know to measure the frames as the rig did."""

    scheduled: bool = False  # nobody asked for it, so a better look that day may replace it
    prior: Alignment | None = None  # learned from earlier pairs, which may since have been pruned
    photo_problem: str | None = None
    thermal_problem: str | None = None


class Sidecar(msgspec.Struct, frozen=True):
    version: int
    air: Air | None = None
    settings: dict[str, Any] = {}
    frames: tuple[str, ...] = ()  # the endings of the files that are written after this one
    look: LookContext = LookContext()


def sidecar_of(frame_name: str) -> str:
    return frame_name.rpartition("_")[0] + SIDECAR_ENDING


def read_sidecar(path: Path) -> Sidecar | None:
    """None if it is damaged or of another version: the frames are of use without it."""
    try:
        sidecar = msgspec.json.decode(read_limited(path, megabytes=1), type=Sidecar)
    except (InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return sidecar if sidecar.version == VERSION else None
