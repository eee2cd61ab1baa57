"""What the estimator needs to know of a signal."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Looks, Values

WARMTH = "warmth"

Measure = Callable[[Looks], Values]


def nothing(looks: Looks) -> Values:
    return np.full_like(looks.hour, np.nan)


@dataclass(frozen=True, kw_only=True)
class Signal:
    name: str
    family: str  # these measure one thing, so each day only the most telling of them counts
    measure: Measure = nothing
    phrase: str = ""  # for a reason: the anchor's name, or what thirst does

    first_noise: float = 0.0
    least_noise: float = 0.0
    glitch_density: float = c.GLITCH_DENSITY
    wander: float = 0.0  # of the baseline in a day, as a share of the noise
    baseline_sd: float | None = None  # None where only the plant's own past can tell

    # It is set against the references, unless it has an anchor: the temperature that it takes off.
    anchor: Measure | None = None
    drift_per_hour: float = 0.0  # how fast a watered plant's reading may change during a pass

    # Where thirst adds up from day to day: its daily effect at each level, and the share of the
    # references' growth that it costs besides.
    daily_effect: tuple[float, ...] | None = None
    growth_loss: tuple[float, ...] = (0, 0, 0, 0)
    effect_cv: float = 0.0  # as a share of the effect
