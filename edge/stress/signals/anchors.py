"""Warmth against an anchor and the plant's own past, which needs no other plant.

This judges a lone plant, and it is how the references themselves are seen to dry out.
"""

from collections.abc import Callable

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Looks, Values
from edge.stress.signals.signal import WARMTH, Signal
from edge.stress.signals.warmth import span

Measure = Callable[[Looks], Values]


def excess_heat(looks: Looks) -> Values:
    """Above 0, a leaf is too hot to pass as watered, whatever its past. Surfaces tell better."""
    uncooled = looks.canopy - np.fmax(looks.floor, looks.air) + c.HOT_COOLING_C
    excess = np.fmin(looks.canopy - c.HOTTEST_WATERED_C, uncooled)
    return np.where(np.isnan(looks.cwsi), excess, -c.HOT_COOLING_C)


def _anchored(name: str, phrase: str, above: Measure, anchor: Measure) -> list[Signal]:
    """Twice, as readings that allow for the day's humidity have another baseline."""

    def in_any_air(looks: Looks) -> Values:
        return np.where(np.isnan(span(looks)), above(looks), np.nan)

    def in_this_air(looks: Looks) -> Values:
        return above(looks) + c.WATERED_COOLING * span(looks)

    return [
        _signal(name, phrase, in_any_air, anchor),
        _signal(f"{name} and humidity", phrase, in_this_air, anchor),
    ]


def _signal(
    name: str, phrase: str, measure: Measure, anchor: Measure, spread: float | None = None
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
        baseline_spread=spread,
    )


def _nothing(looks: Looks) -> Values:
    return np.full_like(looks.hour, np.nan)


SURFACES = _signal(
    "surfaces",
    "the wet and dry surfaces",
    lambda looks: (looks.cwsi - c.WATERED_CWSI) * c.CWSI_SPAN_C,
    _nothing,
    c.WATERED_CWSI_SPREAD * c.CWSI_SPAN_C,
)
FLOOR = _anchored("floor", "the floor", lambda at: at.canopy - at.floor, lambda at: at.floor)
SIGNALS = (
    SURFACES,
    *_anchored("dry", "the dry surface", lambda at: at.canopy - at.dry, lambda at: at.dry),
    *FLOOR,
    *_anchored("air", "the air", lambda at: at.above_air, lambda at: at.air),
)
# The weather moves this as much as thirst does, so it can doubt the references but flag no plant.
BARE = Signal(
    name="bare",
    family=WARMTH,
    measure=lambda looks: looks.canopy,
    first_noise=2 * c.FIRST_ANCHOR_NOISE_C,
    least_noise=2 * c.LEAST_ANCHOR_NOISE_C,
    wander=c.ANCHOR_WANDER,
    anchor=_nothing,
)
