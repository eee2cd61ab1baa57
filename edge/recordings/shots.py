"""What a scan finds in a folder."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

from edge.config.scene import Scene
from edge.recordings.archive.sidecar import sidecar_of

DatedBy = Literal["name", "exif", "file time"]


@dataclass(frozen=True, slots=True)
class Shot:
    """The files of one view at one moment. A FLIR JPEG is both the photo and the thermal frame."""

    view: str
    taken: datetime
    folder: Path  # the recording's
    # Paths within it. As text, a season's take a third of the memory.
    photo_name: str | None
    thermal_name: str | None
    dated_by: DatedBy
    has_sidecar: bool = False

    @property
    def photo(self) -> Path | None:
        return self.folder / self.photo_name if self.photo_name else None

    @property
    def thermal(self) -> Path | None:
        return self.folder / self.thermal_name if self.thermal_name else None

    @property
    def sidecar(self) -> Path | None:
        name = self.photo_name or self.thermal_name
        return self.folder / sidecar_of(name) if name and self.has_sidecar else None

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
    look_files: list[Path] = field(default_factory=list)  # an archive's looks that have no frames
