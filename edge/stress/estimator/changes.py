"""How thirst changes from one day to the next. Rows are today's level, columns tomorrow's."""

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Values


def of_plants(worst: Values) -> Values:
    """A matrix for each plant, by the worst level that it has been given in its present spell.

    Plants are watered because they were flagged. Leaves then take a day or two to cool, so a
    recovery passes through mild.
    """
    unflagged, flagged, eased = (_changes(c.ONSET, c.RECOVERY) for _ in range(3))
    flagged[1, 0], eased[1, 0] = c.RECOVERY_ONCE_FLAGGED, c.RECOVERY_ONCE_EASED
    flagged[2:, 1] = eased[2:, 1] = c.RECOVERY_ONCE_FLAGGED
    matrices: Values = np.array([_completed(each) for each in (unflagged, flagged, eased)])
    return np.asarray(matrices[np.nan_to_num(worst).clip(0, 2).astype(int)])


def of_references() -> Values:
    """With a fifth state after severe: leaves that are wet."""
    chances = np.pad(_changes(c.REFERENCES_ONSET, c.REFERENCES_RECOVERY), (0, 1))
    chances[:4, 4] = c.REFERENCES_WETTING
    chances[4, :4] = c.REFERENCES_RECOVERY, *chances[0, 1:4]
    return _completed(chances)


def _changes(onset: float, recovery: float) -> Values:
    chances = np.zeros((4, 4))
    for level in range(3):
        steps = c.SUDDEN ** np.arange(3 - level)
        chances[level, level + 1 :] = (c.WORSENING if level else onset) * steps / steps.sum()
    chances[2, 1] = chances[3, 2] = c.EASING
    chances[1:, 0] = recovery
    return chances


def _completed(chances: Values) -> Values:
    return np.asarray(chances + np.diag(1 - chances.sum(axis=1)))
