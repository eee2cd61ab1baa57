"""A day's looks as columns, and the robust averages that the signals take of them."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from edge.core.observation import Observation
from edge.stress import constants as c
from edge.stress.indices import evaporative_span_c

Values = NDArray[np.float64]  # NaN where there is none
Index = NDArray[np.intp]
Flags = NDArray[np.bool_]

_MEASURED = (
    "canopy_c", "canopy_minus_air_c", "floor_c", "surroundings_c", "wet_c", "dry_c", "cwsi",
    "air_c", "humidity_percent", "cover", "area", "height", "width", "solidity", "hue",
)  # fmt: skip


class Looks:
    """One entry for each look. `plant` holds the plants' numbers."""

    def __init__(self, looks: Sequence[Observation], numbers: Mapping[str, int]) -> None:
        looks = sorted(looks, key=attrgetter("taken", "plant"))
        self.plants = len(numbers)
        self.plant: Index = np.array([numbers[seen.plant] for seen in looks], np.intp)
        clocks = [seen.taken for seen in looks]
        self.hour: Values = np.array([t.hour + t.minute / 60 + t.second / 3600 for t in clocks])
        table = np.array(list(map(attrgetter(*_MEASURED), looks)), float)
        column = dict(zip(_MEASURED, table.T, strict=True))
        self.soaked: Flags = column["cwsi"] < c.WET_CWSI  # a wet leaf says nothing of its plant
        for name in ("canopy_c", "canopy_minus_air_c", "cwsi"):
            column[name][self.soaked] = np.nan

        self.air: Values = column["air_c"]
        self.canopy = first_known(column["canopy_c"], column["canopy_minus_air_c"] + self.air)
        self.above_air = first_known(column["canopy_minus_air_c"], self.canopy - self.air)
        self.floor = first_known(column["floor_c"], column["surroundings_c"])
        self.wet: Values = column["wet_c"]
        self.dry: Values = column["dry_c"]
        self.cwsi: Values = column["cwsi"]
        self.humidity: Values = column["humidity_percent"].clip(0, 100)
        self.ambient = first_known(self.air, self.dry, self.floor)
        # How much warmer a leaf that has stopped transpiring is than a wet one, where known.
        self.span = first_known(self.dry - self.wet, evaporative_span_c(self.air, self.humidity))
        # A plant that is cut off or touches another has an outline that is not its own.
        unsure = np.array([bool(seen.flags) for seen in looks])
        self.traits: dict[str, Values] = {
            name: np.where(unsure, np.nan, column[name]) for name in _MEASURED[-6:]
        }


def first_known(*choices: Values) -> Values:
    known = choices[0]
    for choice in choices[1:]:
        known = np.where(np.isnan(known), choice, known)
    return known


def total(index: Index, values: Values, count: int) -> Values:
    return np.bincount(index, values, count).astype(float, copy=False)


def mean_by(index: Index, values: Values, count: int, weights: Values | float = 1.0) -> Values:
    """For each number below `count`, the weighted mean of its values."""
    known = ~np.isnan(values)
    weights = np.where(known, weights, 0)
    return total(index, np.where(known, values, 0) * weights, count) / total(index, weights, count)


def variance_share(index: Index, weights: Values, count: int) -> Values:
    """The share of one value's variance that is left in each number's weighted mean."""
    return total(index, weights**2, count) / total(index, weights, count) ** 2


def outlier_weight(deviations: Values) -> Values:
    """From 1 down to 0, for errors in standard deviations, as Student's t weighs them."""
    return c.TAIL_DEGREES / (c.TAIL_DEGREES + np.nan_to_num(deviations) ** 2)


def quantile_rows(index: Index, values: Values, count: int, share: float) -> Index:
    """For each number, where its value of this rank lies; -1 if it has none."""
    known = np.flatnonzero(~np.isnan(values))
    known = known[np.lexsort((values[known], index[known]))]
    counts = np.bincount(index[known], minlength=count)
    rank = counts.cumsum() - counts + (counts * share).astype(int)
    return np.where(counts > 0, np.append(known, -1)[rank], -1)


def robust_weights(
    index: Index, values: Values, count: int, weights: Values, noise: Values, cv: float = 0
) -> Values:
    """The weights, lowered for values that the others of their number outvote, and 0 for none.

    With a `cv`, values differ by that share of their size, so a lone high one may be right.
    """
    values = np.where(weights > 0, values, np.nan)
    weights = np.where(np.isnan(values), 0, weights)
    outvoted = (np.bincount(index, weights > 0, count) > 2)[index]
    if not outvoted.any():
        return weights
    median = values[quantile_rows(index, values, count, 0.5)]
    centre = (mean_by(index, values, count, weights) if cv else median)[index]
    for _ in range(3):
        kept = weights * outlier_weight((values - centre) / np.hypot(noise, cv * centre))
        centre = mean_by(index, values, count, kept)[index]
    return np.where(outvoted, kept, weights)
