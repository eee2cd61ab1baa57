"""How thirst changes from one day to the next. Rows are today's level, columns tomorrow's."""

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Values


def of_plants(worst: Values) -> Values:
    """A matrix for each plant, by the worst level that it has been given in its present spell.

    Plants are watered because somebody was told, and one that is down to mild is on its way back.
    """
    told = c.RECOVERY_ONCE_TOLD
    recoveries = [(c.RECOVERY,) * 3, (told,) * 3, (c.RECOVERY_ONCE_EASED, told, told)]
    matrices = np.array([changes(c.ONSET, recovery) for recovery in recoveries])
    return matrices[np.nan_to_num(worst).clip(0, 2).astype(int)]


def changes(
    onset: float, recovery: float | tuple[float, ...], wetting: float | None = None
) -> Values:
    """With `wetting`, a fifth state follows severe: leaves that are wet."""
    chances = np.zeros((4 if wetting is None else 5,) * 2)
    for level in range(4):
        steps = c.SUDDEN ** np.arange(3 - level)
        chances[level, level + 1 : 4] = (c.WORSENING if level else onset) * steps / steps.sum()
        chances[level, 1:level] = (c.EASING * c.SUDDEN ** np.arange(level))[::-1][1:]
    chances[1:, 0] = recovery
    chances[:4, 4:] = wetting
    chances[4:, 1:4] = chances[0, 1:4]
    return chances + np.diag(1 - chances.sum(axis=1))


def at_first(thirsty: float, levels: int) -> Values:
    return np.array([1 - thirsty, *[thirsty / (levels - 1)] * (levels - 1)])
