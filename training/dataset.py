"""Labelled plant-days. Measures stay in memory and frames on disk."""

import hashlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import msgspec

from edge.core.frames import PlantFrames
from edge.core.observation import Observation
from edge.stress.models.manifest import Class
from training.frame_files import load_frames

Morning = tuple[int, str, date]  # a recording, a group of plants in it, and a day


@dataclass(frozen=True, eq=False)
class Sample:
    """One plant on one day."""

    plant: str  # unique over all recordings
    unit: str  # what a split keeps together: the plant's id, or the labels' group
    treatment: int  # the class that the labels give
    days_treated: int | None  # 0 on the day the treatment began, negative before; None if unknown
    observation: Observation
    morning: Morning
    frames_file: Path

    @property
    def day(self) -> date:
        return self.observation.day

    @property
    def treated(self) -> bool:
        return self.days_treated is None or self.days_treated >= 0

    @property
    def label(self) -> int:
        """The class to teach: before its treatment, no plant is stressed."""
        return self.treatment if self.treated else 0

    def frames(self) -> PlantFrames:
        return load_frames(self.frames_file)


@dataclass(frozen=True)
class Dataset:
    classes: tuple[Class, ...]
    samples: Sequence[Sample]  # by plant, then day
    recordings: tuple[str, ...]
    simulated: bool

    @cached_property
    def by_plant(self) -> dict[str, list[Sample]]:
        plants = defaultdict(list)
        for sample in self.samples:
            plants[sample.plant].append(sample)
        return dict(plants)

    @cached_property
    def sha256(self) -> str:
        facts = [(s.unit, s.treatment, s.days_treated, s.observation) for s in self.samples]
        return hashlib.sha256(msgspec.json.encode((self.classes, facts))).hexdigest()

    def history(self, sample: Sample, days: int) -> list[Sample]:
        """The plant's samples from the last days, ending with this one."""
        own = self.by_plant[sample.plant]
        end = bisect_right(own, sample.day, key=lambda s: s.day)
        return [s for s in own[max(end - days, 0) : end] if (sample.day - s.day).days < days]


def days_since_first(
    samples: Collection[Sample], of: Callable[[Sample], Hashable] = lambda sample: sample.plant
) -> dict[Sample, int]:
    """0 for the first sample of its plant, or of whatever else `of` gives."""
    first = {of(s): s.day for s in sorted(samples, key=lambda s: s.day, reverse=True)}
    return {sample: (sample.day - first[of(sample)]).days for sample in samples}
