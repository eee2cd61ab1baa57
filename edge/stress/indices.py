"""The standard indices of water stress, and the physics of moist air behind them."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

PSYCHROMETRIC_KPA_PER_C = 0.066

Number = TypeVar("Number", float, NDArray[np.float64])


def saturation_kpa(celsius: Number) -> Number:
    pressure: Number = 0.6108 * np.e ** (17.27 * celsius / (celsius + 237.3))
    return pressure


def vpd_kpa(air_c: Number, humidity_percent: Number) -> Number:
    """The vapour pressure deficit: how hard the air pulls water from a leaf."""
    return saturation_kpa(air_c) * (1 - humidity_percent / 100)


def evaporative_span_c(air_c: Number, humidity_percent: Number) -> Number:
    """How much cooler a wet surface is than a dry one in this air: the wet-bulb depression."""
    deficit = vpd_kpa(air_c, humidity_percent)
    span = 0 * deficit
    for _ in range(3):  # the saturation curve's slope is taken half way down to the wet bulb
        middle = air_c - span / 2
        slope = 4098 * saturation_kpa(middle) / (middle + 237.3) ** 2
        span = deficit / (slope + PSYCHROMETRIC_KPA_PER_C)
    return span


def conductance_index(cwsi: float) -> float | None:
    """Jones's Ig, which is unbounded as the leaf nears the wet surface."""
    return max(1 / cwsi - 1, 0.0) if cwsi >= 0.05 else None
