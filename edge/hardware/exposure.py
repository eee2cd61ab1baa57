"""What the devices gave at one moment, and why any of them gave nothing."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from edge.core.errors import InputError
from edge.core.frames import Air, Capture, Thermal
from edge.recordings.archive.frames import as_archived
from edge.recordings.formats.photos import decode_photo


@dataclass(frozen=True)
class Exposure:
    taken: datetime
    jpeg: bytes | None = None
    thermal: Thermal | None = None
    air: Air | None = None
    settings: dict[str, Any] = field(default_factory=dict)  # by device
    faults: dict[str, str] = field(default_factory=dict)  # by device: a clause for the grower
    remedies: dict[str, str] = field(default_factory=dict)  # one for each fault

    def capture(self, view: str, long_side: int) -> Capture:
        def problem(role: str) -> str | None:
            return self.faults.get("gantry") or self.faults.get(role)

        try:
            photo = decode_photo(self.jpeg, long_side) if self.jpeg else None
            no_photo = problem("camera")
        except InputError as error:
            photo, no_photo = None, f"the photo cannot be used: {error}"
        thermal = self.thermal and as_archived(self.thermal)  # so that a replay measures the same
        return Capture(view, self.taken, photo, thermal, self.air, no_photo, problem("thermal"))
