"""What the estimator needs to know of a signal."""

from collections.abc import Callable
from dataclasses import dataclass

from edge.stress.looks import Looks, Values

WARMTH = "warmth"


@dataclass(frozen=True, kw_only=True)
class Signal:
    name: str
    family: str  # these measure one thing, so each day only the most telling of them counts
    measure: Callable[[Looks], Values]
    first_noise: float
    least_noise: float
    wander: float  # of the baseline in a day, as a share of the noise
    phrase: str = ""  # what a watered plant is told by, or what thirst does; for the reason

    # Against the references, unless it has an anchor: the temperature that it takes off.
    anchor: Callable[[Looks], Values] | None = None
    drift_per_hour: float = 0.0  # how fast a watered plant's reading may change during a pass
    baseline_spread: float | None = None  # None where only the plant's own past can tell

    # Where thirst adds up from day to day: its daily effect at each level, and the share of the
    # references' growth that it costs besides.
    daily_effect: tuple[float, ...] | None = None
    growth_loss: tuple[float, ...] | None = None
    effect_spread: float = 0.0  # as a share of the effect
