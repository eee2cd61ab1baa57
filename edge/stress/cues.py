"""Numbers that a head reads beside the pictures: the plant's own measures, day by day.

No cue compares a plant with its neighbours, so a verdict cannot depend on how they are watered.
"""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from edge.frames import Floats
from edge.observation import Observation

Measure = Callable[[Observation], float | None]

LIMIT = 5.0  # in spreads; anything further out reads as this far


def _above(seen: Observation, other_c: float | None) -> float | None:
    return None if seen.canopy_c is None or other_c is None else seen.canopy_c - other_c


def _colour(formula: Callable[[float, float, float], float]) -> Measure:
    return lambda seen: seen.colour and formula(seen.colour.lightness, seen.colour.a, seen.colour.b)


PHOTO_MEASURES: dict[str, Measure] = {
    "log_cover": lambda seen: math.log(seen.cover) if seen.cover else None,
    "lightness": _colour(lambda lightness, a, b: lightness),
    "green_to_red": _colour(lambda lightness, a, b: a),
    "blue_to_yellow": _colour(lambda lightness, a, b: b),
}
THERMAL_MEASURES: dict[str, Measure] = {
    "above_surroundings_c": lambda seen: _above(seen, seen.surroundings_c),
    "above_air_c": lambda seen: _above(seen, seen.air_c),
    "minus_contour_c": lambda seen: seen.minus_contour_c,
    "cwsi": lambda seen: seen.cwsi,
}
MEASURES = PHOTO_MEASURES | THERMAL_MEASURES


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    centre: float
    spread: Annotated[float, Meta(gt=0)]


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    days: Annotated[int, Meta(ge=1, le=64)]
    measures: dict[str, Scale]

    def __post_init__(self) -> None:
        if unknown := self.measures.keys() - MEASURES.keys():
            raise ValueError(f"{min(unknown)} is not a measure")

    def row(self, seen: Observation) -> list[float]:
        """One day's measures in spreads from their centres, NaN where there is none."""
        values = ((MEASURES[name](seen), scale) for name, scale in self.measures.items())
        return [math.nan if v is None else (v - scale.centre) / scale.spread for v, scale in values]

    def read(self, history: Sequence[Observation]) -> Floats:
        """The head's input for the last day of a plant's history."""
        table = np.full((self.days, len(self.measures)), np.nan, np.float32)
        for seen in history:
            if (age := (history[-1].day - seen.day).days) < self.days:
                table[-1 - age] = self.row(seen)
        return with_presence(table)


def with_presence(table: Floats) -> Floats:
    """Fill the gaps of a days x measures table, and add a column for each that marks them."""
    return np.concatenate([filled(table).clip(-LIMIT, LIMIT), ~np.isnan(table)], axis=-1)


def filled(table: Floats) -> Floats:
    """A missing day repeats the day after it, and a missing today is the centre."""
    table = table.copy()
    later = np.zeros_like(table[..., 0, :])
    for day in reversed(range(table.shape[-2])):
        values = table[..., day, :]
        np.copyto(values, later, where=np.isnan(values))
        later = values
    return table
