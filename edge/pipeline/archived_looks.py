"""The looks that an archive keeps as measurements, without their frames."""

import sqlite3
from collections import deque
from collections.abc import Iterable
from datetime import datetime, time

from edge.config.roster import Roster
from edge.core.frames import PlantFrames
from edge.pipeline.repeated_frames import drop_repeated_frames
from edge.recordings.archive.measured_looks import MeasuredLook, MeasuredLooks
from edge.recordings.shots import Shot
from edge.store.evidence import Evidence
from edge.vision.observe import PlantLook


class ArchivedLooks:
    """Taken in turn with the recording's shots, as a repeated frame is the later of two."""

    def __init__(
        self, db: sqlite3.Connection, roster: Roster, files: Iterable[MeasuredLooks]
    ) -> None:
        self._db, self._roster = db, roster
        self._looks: dict[tuple[datetime, str], list[MeasuredLook]] = {}
        # The rig's, so that the best look is the one whose frames it kept.
        self.window: tuple[time, time] | None = None
        for file in files:
            self._looks |= {(taken, file.view): own for taken, own in file.by_moment().items()}
            self.window = file.window
        self._waiting = deque(sorted(self._looks))

    def holds(self, shot: Shot) -> bool:
        """Then its frames are what a power cut left, or a backup's old copies."""
        return (shot.taken, shot.view) in self._looks

    def take_until(self, moment: datetime) -> list[Evidence]:
        """The next looks, checked for repeats. Features of a repeated frame are dropped too."""
        found = []
        while self._waiting and self._waiting[0][0] <= moment:
            taken, view = self._waiting.popleft()
            plants = {plant.id for plant in self._roster.plants_in(view)}
            own = [look for look in self._looks[taken, view] if look.observation.plant in plants]
            bare = (PlantLook(look.observation, PlantFrames()) for look in own)
            for old, new in zip(own, drop_repeated_frames(self._db, view, bare), strict=True):
                unchanged = new.observation == old.observation
                found.append(Evidence(new.observation, old.features if unchanged else None))
        return found
