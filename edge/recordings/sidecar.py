"""The small JSON file beside a shot's frames: the air, and how the cameras were set."""

from pathlib import Path
from typing import Any

import msgspec

from edge.errors import InputError
from edge.frames import Air
from edge.recordings.files import read_limited

SIDECAR_ENDING = "_meta.json"
VERSION = 1


class Sidecar(msgspec.Struct, frozen=True):
    version: int
    air: Air | None = None
    settings: dict[str, Any] = {}


def sidecar_of(frame_name: str) -> str:
    return frame_name.rpartition("_")[0] + SIDECAR_ENDING


def read_sidecar(path: Path) -> Sidecar | None:
    """None if it is damaged or of another version: the frames are of use without it."""
    try:
        sidecar = msgspec.json.decode(read_limited(path, megabytes=1), type=Sidecar)
    except (InputError, msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return sidecar if sidecar.version == VERSION else None
