"""Growth against the references. Thirst slows it, and then the plant wilts."""

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Looks, Values
from edge.stress.signals.signal import Signal

GROWTH = "growth"


def _size(trait: str, share: float) -> Signal:
    """A length loses only a `share` of what an area does."""

    def smallness(looks: Looks) -> Values:
        size = looks.traits[trait]
        return -np.log(np.where(size > 0, size, np.nan))

    return Signal(
        name=trait,
        family=GROWTH,
        measure=smallness,
        first_noise=c.FIRST_SIZE_NOISE,
        least_noise=c.LEAST_SIZE_NOISE,
        glitch_density=c.OUTLINE_GLITCH_DENSITY,
        wander=c.GROWTH_WANDER,
        daily_effect=tuple(share * each for each in c.LEVEL_WILTING),
        growth_loss=tuple(share * each for each in c.LEVEL_GROWTH_LOSS),
        effect_cv=c.GROWTH_CV,
    )


SIGNALS = _size("cover", 1), _size("area", 1), _size("height", 0.5), _size("width", 0.5)
