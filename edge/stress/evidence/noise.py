"""How much a measure scatters on this bench, learned as the days go by."""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean

from msgspec import Struct

from edge.stress.evidence.watch import Gauge, Reading, Watch

FIRST_GUESS_WEIGHT = 5
MOST_WEIGHT = 40
WILD_SPREADS = 3.5


class Noise(Struct, frozen=True, array_like=True):
    spread: float
    weight: int = FIRST_GUESS_WEIGHT

    def after(self, errors: Iterable[float], most_weight: int) -> "Noise":
        """Stress pushes errors up, so only those below zero are taken for noise."""
        squares = [min(-error, WILD_SPREADS * self.spread) ** 2 for error in errors if error <= 0]
        if not squares:
            return self
        added = min(len(squares), most_weight)
        variance = (self.weight * self.spread**2 + added * fmean(squares)) / (self.weight + added)
        return Noise(round(variance**0.5, 4), min(self.weight + added, MOST_WEIGHT))


def learned_noise(
    noise: Mapping[str, Noise],
    changes: Iterable[tuple[Watch, Mapping[str, Reading]]],
    most_weight: int,
) -> dict[str, Noise]:
    """Each gauge's noise, after today's steps from the last readings of unstressed plants."""
    steps: dict[str, list[float]] = {}
    learned = dict(noise)
    for watch, readings in changes:
        for name, reading in readings.items():
            if not watch.level and (track := watch.tracks.get(name)) and track.recent:
                learned.setdefault(name, Noise(reading.gauge.noise_c))
                step = (reading.celsius - track.recent[-1]) / math.sqrt(2)
                steps.setdefault(name, []).append(step)
    return learned | {name: learned[name].after(steps[name], most_weight) for name in steps}


def noise_of(name: str, gauge: Gauge, noise: Mapping[str, Noise]) -> float:
    return max(noise[name].spread, gauge.least_noise_c) if name in noise else gauge.noise_c
