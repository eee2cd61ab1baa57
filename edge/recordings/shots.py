"""What a scan finds in a folder."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from edge.scene import Scene

DatedBy = Literal["name", "exif", "file time"]


@dataclass(frozen=True, slots=True)
class Shot:
    """The files of one view at one moment. A FLIR JPEG is both the photo and the thermal frame."""

    view: str
    taken: datetime
    photo: Path | None = None
    thermal: Path | None = None
    sidecar: Path | None = None
    dated_by: DatedBy = "name"

    @property
    def files(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, (self.photo, self.thermal))))


@dataclass(frozen=True, slots=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class Recording:
    folder: Path
    scene: Scene
    shots: list[Shot]  # by time, then view
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what the scan assumed; show them to the user
