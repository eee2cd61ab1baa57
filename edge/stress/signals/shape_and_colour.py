"""Late signs, against the references. Mild thirst shows neither, so they cannot clear a plant."""

from edge.stress import constants as c
from edge.stress.signals.signal import Signal


def _falling(trait: str, phrase: str, noise: float, effect: tuple[float, ...]) -> Signal:
    return Signal(
        name=trait,
        family=trait,
        measure=lambda looks: -looks.traits[trait],
        first_noise=noise,
        least_noise=noise / 2,
        glitch_density=c.OUTLINE_GLITCH_DENSITY,
        wander=c.GROWTH_WANDER,
        phrase=phrase,
        daily_effect=effect,
        effect_cv=1.0,  # many species show none of it
    )


SIGNALS = (
    _falling("hue", "its leaves are yellowing", c.FIRST_HUE_NOISE, c.LEVEL_YELLOWING),
    _falling("solidity", "its outline is collapsing", c.FIRST_SOLIDITY_NOISE, c.LEVEL_LOOSENING),
)
