"""Warmth against the references. A thirsty leaf closes its stomata and stops cooling itself.

Taking off something measured at the same moment cancels passing cloud and the camera's offset,
but adds its own noise. Which gauge is steadiest is learned on the bench.
"""

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Looks, Values, first_known
from edge.stress.signals.signal import WARMTH, Measure, Signal


def sensitivity(looks: Looks) -> Values:
    """How much of a thirst each look could show: little early on, and little in humid air."""
    ambient = first_known(looks.ambient, looks.canopy)
    warm = np.nan_to_num(np.interp(ambient, c.WARM_HOUSE_C, (0, 1)))
    by_hour = np.maximum(np.interp(looks.hour, c.HOURS, c.HOUR_SENSITIVITY), warm)
    # With no hygrometer, leaves that are no different from a cool floor suggest humid air.
    contrast = abs(looks.canopy - looks.floor) / c.FULL_SPAN_C
    guess = np.maximum(contrast + c.COOL_HOUSE_SENSITIVITY, warm)
    by_air = first_known(looks.span / c.FULL_SPAN_C, guess, np.ones_like(guess))
    return np.asarray(by_hour * by_air.clip(0.01, 1))


def _gauge(name: str, measure: Measure, drift: float, noisier: float) -> Signal:
    return Signal(
        name=name,
        family=WARMTH,
        measure=measure,
        first_noise=noisier * c.FIRST_NOISE_C,
        least_noise=c.LEAST_NOISE_C,
        wander=c.WARMTH_WANDER,
        drift_per_hour=drift,
        baseline_sd=c.BASELINE_SD_C,
    )


def cwsi_without_degrees(looks: Looks) -> Values:
    return np.where(np.isnan(looks.canopy), looks.cwsi * c.CWSI_SPAN_C, np.nan)


_DRIFT = c.ANCHORED_DRIFT_C_PER_HOUR
SIGNALS = (
    _gauge("less dry", lambda looks: looks.canopy - looks.dry, _DRIFT, 1),
    _gauge("less floor", lambda looks: looks.canopy - looks.floor, _DRIFT, 1),
    _gauge("less air", lambda looks: looks.above_air, _DRIFT, 1.2),
    _gauge("canopy", lambda looks: looks.canopy, c.DRIFT_C_PER_HOUR, 1.4),
    _gauge("cwsi", cwsi_without_degrees, _DRIFT, 1),
)
