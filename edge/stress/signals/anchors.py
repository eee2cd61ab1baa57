"""Warmth against an anchor and the plant's own past, which needs no other plant.

This judges a lone plant, and it is how the references themselves are seen to dry out.
"""

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Looks, Values
from edge.stress.signals.signal import WARMTH, Measure, Signal, nothing


def excess_heat(looks: Looks) -> Values:
    """Above 0, a leaf is too hot to pass as watered, whatever its past. Surfaces tell better."""
    uncooled = looks.canopy - np.fmax(looks.floor, looks.air) + c.HOT_COOLING_C
    excess = np.fmin(looks.canopy - c.HOTTEST_WATERED_C, uncooled)
    return np.where(np.isnan(looks.cwsi), excess, -c.HOT_COOLING_C)


def _anchored(name: str, phrase: str, above: Measure, anchor: Measure) -> list[Signal]:
    """Twice, as readings that allow for the day's humidity have another baseline."""

    def in_any_air(looks: Looks) -> Values:
        return np.where(np.isnan(looks.span), above(looks), np.nan)

    def in_this_air(looks: Looks) -> Values:
        return above(looks) + c.WATERED_COOLING * looks.span

    return [
        _signal(name, phrase, in_any_air, anchor),
        _signal(f"{name} and humidity", phrase, in_this_air, anchor),
    ]


def _signal(
    name: str, phrase: str, measure: Measure, anchor: Measure, sd: float | None = None
) -> Signal:
    return Signal(
        name=name,
        family=WARMTH,
        measure=measure,
        first_noise=c.FIRST_ANCHOR_NOISE_C,
        least_noise=c.LEAST_ANCHOR_NOISE_C,
        wander=c.ANCHOR_WANDER,
        phrase=phrase,
        anchor=anchor,
        baseline_sd=sd,
    )


SURFACES = _signal(
    "surfaces",
    "the wet and dry surfaces",
    lambda looks: (looks.cwsi - c.WATERED_CWSI) * c.CWSI_SPAN_C,
    nothing,
    c.WATERED_CWSI_SD * c.CWSI_SPAN_C,
)
FLOOR_ALONE, _FLOOR = _anchored(
    "floor", "the floor", lambda at: at.canopy - at.floor, lambda at: at.floor
)
SIGNALS = (
    SURFACES,
    *_anchored("dry", "the dry surface", lambda at: at.canopy - at.dry, lambda at: at.dry),
    FLOOR_ALONE,
    _FLOOR,
    *_anchored("air", "the air", lambda at: at.above_air, lambda at: at.air),
)
