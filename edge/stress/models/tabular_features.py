"""Numbers that a head reads beside the pictures: the plant's own measures, day by day.

No feature compares a plant with its neighbours, so a verdict cannot depend on how they are watered.
"""

import math
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Literal

import cv2
import numpy as np
from msgspec import Meta, Struct, field

from edge.core.frames import Floats, PlantFrames
from edge.core.observation import Observation

PhotoMeasure = Literal["log_cover", "lightness", "green_to_red", "blue_to_yellow"]
ThermalMeasure = Literal[
    "above_surroundings_c", "wet_to_floor", "above_air_c", "minus_contour_c", "cwsi"
]
Measure = PhotoMeasure | ThermalMeasure
Measures = dict[Measure, float]

LIMIT = 5.0  # z-scores are clipped to this
_LEAF_STDS, _LEAF_RANGE_C = 3, 1.0  # how far below its mean a canopy's coolest leaf may lie
_LEAST_SPAN_C = 4.0


def measure(seen: Observation, frames: PlantFrames) -> Measures:
    """Those that this look allows."""
    found: dict[Measure, float | None] = {
        "log_cover": math.log(seen.cover) if seen.cover else None,
        "above_surroundings_c": _above(seen, seen.surroundings_c),
        "wet_to_floor": _wet_to_floor(seen, frames),
        "above_air_c": _above(seen, seen.air_c),
        "minus_contour_c": seen.minus_contour_c,
        "cwsi": seen.cwsi,
    }
    if colour := seen.colour:
        found["lightness"] = colour.lightness
        found["green_to_red"], found["blue_to_yellow"] = colour.a, colour.b
    return {name: value for name, value in found.items() if value is not None}


def _above(seen: Observation, other_c: float | None) -> float | None:
    return None if seen.canopy_c is None or other_c is None else seen.canopy_c - other_c


def _wet_to_floor(seen: Observation, frames: PlantFrames) -> float | None:
    """Where the canopy lies from wet soil (0) to its surroundings (1). Humidity cancels out.

    With no wet soil in view the coolest spot is a leaf, which would make any plant look watered.
    """
    if frames.thermal is None or seen.canopy_c is None or seen.surroundings_c is None:
        return None
    wet_c = cv2.minMaxLoc(cv2.medianBlur(frames.thermal.values, 3))[0]
    above_wet_c, span_c = seen.canopy_c - wet_c, seen.surroundings_c - wet_c
    is_leaf = above_wet_c <= max(_LEAF_STDS * (seen.canopy_spread_c or 0), _LEAF_RANGE_C)
    return None if is_leaf or span_c < _LEAST_SPAN_C else above_wet_c / span_c


class Scale(Struct, frozen=True, forbid_unknown_fields=True):
    centre: float
    std: Annotated[float, Meta(gt=0)] = field(name="spread")


class TabularFeatures(Struct, frozen=True, forbid_unknown_fields=True):
    days: Annotated[int, Meta(ge=1, le=64)]
    measures: dict[Measure, Scale]

    def row(self, found: Measures) -> list[float]:
        """One day's measures as z-scores, NaN where there is none."""
        scales = self.measures.items()
        return [(found.get(name, math.nan) - scale.centre) / scale.std for name, scale in scales]

    def read(self, by_day: Mapping[date, Measures], today: date) -> Floats:
        """The head's input."""
        table = np.full((self.days, len(self.measures)), np.nan, np.float32)
        for day, found in by_day.items():
            if 0 <= (age := (today - day).days) < self.days:
                table[-1 - age] = self.row(found)
        return with_presence(table)


def with_presence(table: Floats) -> Floats:
    """Fill the gaps of a days x measures table, and add a column for each that marks them."""
    return np.concatenate([filled(table).clip(-LIMIT, LIMIT), ~np.isnan(table)], axis=-1)


def filled(table: Floats) -> Floats:
    """A missing day repeats the day after it, and a missing today is the centre."""
    days = table.shape[-2]
    own_day = np.where(np.isnan(table), days, np.arange(days)[:, np.newaxis])
    next_known = np.minimum.accumulate(own_day[..., ::-1, :], axis=-2)[..., ::-1, :]
    with_centre = np.concatenate([table, np.zeros_like(table[..., :1, :])], axis=-2)
    return np.take_along_axis(with_centre, next_known, axis=-2)
