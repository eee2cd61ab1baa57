"""What a simulated trial is: its plants, their water and the weather they get."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from edge.simulator import calibration as cal
from edge.simulator.mishaps import Mishap

WATER = {"A": 1.0, "B": 0.8, "C": 0.6, "D": 0.4}  # each treatment's share of normal water

# Given a plant and a day, the share of normal water it got since the morning before.
Watering = Callable[[str, int], float]


@dataclass(frozen=True, kw_only=True)
class Design:
    """The defaults are the banana paper's trial. Days count from 0."""

    plants: int = 120
    days: int = 17
    seed: int = 0
    start: date = date(2026, 9, 1)
    onset: int = 3  # the first morning after a reduced watering
    watering: Watering | None = None  # replaces the treatments
    cool_days: Container[int] = ()  # cool, humid and overcast mornings
    floor_shift_c: float = 0.0  # -12 makes the floor colder than the leaves
    floors: int = 4  # how many differently stained floors the racks stand on
    same_order: bool = False  # visit the pots along the racks, as a gantry does
    confounded: bool = False  # all get normal water, but each treatment has its own light
    surfaces: bool = False  # a wet and a dry surface ride in the thermal camera's view
    air_sensor: bool = False
    subtle: bool = False  # like the real trials: a mild house, small effects and heavy tails
    mishaps: tuple[Mishap, ...] = ()

    def ids(self) -> list[str]:
        """A01, A02, ... D30. The letter is the treatment."""
        digits = max(2, len(str(-(-self.plants // 4))))
        return sorted(f"{'ABCD'[n % 4]}{n // 4 + 1:0{digits}d}" for n in range(self.plants))

    def water(self, plant: str, day: int) -> float:
        if self.watering:
            return self.watering(plant, day)
        return 1.0 if self.confounded or day < self.onset else WATER[plant[0]]

    def random(self, purpose: str, *keys: int) -> np.random.Generator:
        """A stream of its own for each purpose, so that one option disturbs nothing else."""
        return np.random.default_rng([self.seed, int.from_bytes(purpose.encode()), *keys])

    def scatter(
        self, random: np.random.Generator, size: int | tuple[int, ...]
    ) -> NDArray[np.float64]:
        """Differences between plants or readings, in standard deviations."""
        if self.subtle:
            return cal.SUBTLE_SCATTER * random.standard_t(cal.SUBTLE_TAIL_DEGREES, size)
        return random.normal(size=size)
