"""Takes the looks that an archive keeps without their frames into the pipeline."""

import dataclasses
from collections import deque
from collections.abc import Iterable
from datetime import datetime

from msgspec.structs import replace

from edge.config.roster import Roster
from edge.core.frames import PlantFrames
from edge.pipeline.pipeline import Pipeline
from edge.recordings.archive.measured_looks import MeasuredLook, MeasuredLooks
from edge.recordings.shots import Shot
from edge.store.evidence import Evidence
from edge.vision.observe import PlantLook


class MeasuredDay:
    """One day's, to be stored in turn with its shots: a repeated frame is the later of two."""

    def __init__(self, pipeline: Pipeline, roster: Roster, files: Iterable[MeasuredLooks]) -> None:
        self.pipeline, self._roster = pipeline, roster
        looks: dict[tuple[datetime, str], list[MeasuredLook]] = {}
        for file in files:
            looks |= {(taken, file.view): own for taken, own in file.by_moment().items()}
            # The rig's window, so that the best look is the one whose frames it kept.
            schedule = replace(pipeline.config.schedule, start=file.window[0], end=file.window[1])
            config = replace(pipeline.config, schedule=schedule)
            self.pipeline = dataclasses.replace(pipeline, config=config)
        self._looks, self._waiting = looks, deque(sorted(looks))

    def holds(self, shot: Shot) -> bool:
        """Then its frames are what a power cut left, or a backup's old copies."""
        return (shot.taken, shot.view) in self._looks

    def keep_until(self, moment: datetime) -> None:
        while self._waiting and self._waiting[0][0] <= moment:
            taken, view = self._waiting.popleft()
            plants = {plant.id for plant in self._roster.plants_in(view)}
            prepared = [
                (
                    PlantLook(look.observation, PlantFrames()),
                    Evidence(look.observation, look.features),
                )
                for look in self._looks[taken, view]
                if look.observation.plant in plants
            ]
            self.pipeline.keep(view, prepared)
