"""How each plant's thirst, leaves and colour follow from its water. Lengths are in mm."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.simulator import calibration as cal
from edge.simulator.design import Design

LIVING_LEAVES = 7
LONGEST_LEAF = 200.0
Table = NDArray[np.float64]


@dataclass(frozen=True)
class Leaves:
    """As seen from above: a row for each plant, a column for each leaf, oldest first."""

    number: NDArray[np.int64]  # in order of emergence
    age: Table  # in leaves emerged since: rolled until 0.35, open at 1, dead at 7
    length: Table
    width: Table
    degrees: Table


class Physiology:
    """Tables with a row for each day and a column for each plant."""

    def __init__(self, design: Design) -> None:
        self.design = design
        count = design.plants
        random = design.random("plants")
        dripper, own_cwsi, vigour, size, self.own_paleness = random.normal(size=(5, count))
        own_cwsi *= cal.SUBTLE_SCATTER if design.subtle else 1
        self._heading = random.uniform(0, 360, count)
        stage = random.uniform(5, 6, count)
        deficit, hunger = np.zeros(count), np.zeros(count)

        most_leaves = 8 + design.days // 2
        leaf_noise = design.random("leaves").normal(size=(most_leaves, 3, count)).transpose(1, 2, 0)
        full_length = LONGEST_LEAF / (1 + 2.2 * np.exp(-0.46 * np.arange(most_leaves)))
        own_size = 0.94 + cal.SIZE_SD * size[:, None] + 0.04 * leaf_noise[0]
        self._length = np.minimum(full_length * own_size, LONGEST_LEAF)
        self._breadth = 0.56 + 0.025 * leaf_noise[1]
        self._twist = 9 * leaf_noise[2]

        ids = design.ids()
        self.water = np.array([[design.water(p, day) for p in ids] for day in range(design.days)])
        self.deficit, self.hunger, self.stage, self.cwsi = np.zeros((4, design.days, count))
        for day in range(design.days):
            # Normal watering leaves some to drain, so a weak dripper matters only under rationing.
            supply = self.water[day] * (1 + cal.DRIPPER_SD * dripper * (self.water[day] < 1))
            gap = np.clip(1 - supply, 0, 1) - deficit
            deficit = deficit + gap * np.where(gap > 0, cal.DRYING_RATE, cal.RECOVERY_RATE)
            hunger = hunger + cal.HUNGER_RATE * (deficit - hunger)
            daily_cwsi, daily_pace = design.random("day", day).normal(size=(2, count))
            pace = (1 + cal.VIGOUR_SD * vigour + 0.1 * daily_pace) / cal.DAYS_PER_LEAF
            pace *= (1 - cal.LEAF_RATE_LOSS * deficit) * (0.6 if day in design.cool_days else 1)
            budding = np.flatnonzero((stage + pace).astype(int) > stage.astype(int))
            stage = stage + pace
            stunting = 1 - cal.LEAF_LENGTH_LOSS * deficit[budding]
            self._length[budding, stage[budding].astype(int)] *= stunting
            self.deficit[day], self.hunger[day], self.stage[day] = deficit, hunger, stage
            if design.subtle:
                daily_cwsi = design.scatter(design.random("subtle", day), count)
            self.cwsi[day] = np.minimum(
                cal.WATERED_CWSI
                + cal.CWSI_PER_DEFICIT * deficit
                + cal.PLANT_CWSI_SD * own_cwsi
                + cal.DAILY_CWSI_SD * daily_cwsi,
                1,
            )

    def leaves(self, day: int) -> Leaves:
        stage = self.stage[day][:, None]
        number = stage.astype(np.int64) + np.arange(1 - LIVING_LEAVES, 1)
        age = stage - number
        own = np.arange(len(stage))[:, None], np.maximum(number, 0)
        # A new leaf rises as an upright cigar, then leans out and unrolls; an old one shrivels.
        reach = np.interp(age, [0, 0.35, 0.8, 1.3, 6, 7], [0.08, 0.45, 0.88, 1, 1, 0.5])
        spread = np.interp(age, [0, 0.35, 0.8, 1.2, 6, 7], [0.08, 0.14, 0.8, 1, 1, 0.1])
        # Leaves nod from day to day.
        nod, sway = self.design.random("pose", day).normal(size=(2, *age.shape))
        full = self._length[own] * (number >= 0)
        folding = 1 - cal.LEAF_FOLDING * self.deficit[day][:, None]
        return Leaves(
            number=number,
            age=age,
            length=full * reach * (1 + 0.012 * nod),
            width=full * self._breadth[own] * spread * folding,
            degrees=self._heading[:, None] + 139 * number + self._twist[own] + 1.5 * sway,
        )
