"""A plant that is dry from its first morning has no past to give it away, only its heat."""

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.morning import smooth
from edge.stress.estimator.state import Memory
from edge.stress.looks import Values


def too_hot(memory: Memory, excess: Values) -> Values:
    """For how many mornings each row has been too hot to pass as watered.

    It is 0 for good once a row has been clearly cool, as its own past then tells more.
    """
    mean, mornings, proven = memory.recall("heat", 3).T
    smooth(mean, excess)
    proven[mean < -c.PROVEN_COOL_C] = 1
    hot = ((mean > 0) | (mornings > 0)) & (proven != 1)
    mornings[:] = np.where(hot, np.nan_to_num(mornings) + ~np.isnan(excess), 0)
    return np.asarray(mornings)


def vouch_for(memory: Memory, name: str) -> None:
    """The grower says that it is watered, however hot."""
    memory.recall("heat", 3)[memory.names.index(name), 2] = 1
