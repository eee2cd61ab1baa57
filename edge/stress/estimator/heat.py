"""A plant that is dry from its first morning has no past to give it away, only its heat."""

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.state import Memory
from edge.stress.looks import Flags, Values


def too_hot(memory: Memory, excess: Values) -> Flags:
    """Whether each row has been too hot to pass as watered, and not yet clearly cool.

    Once it has been cool on two mornings in a row, its own past tells more, for good.
    """
    cool, hot, proven = memory.recall("heat", 3).T
    run = (np.nan_to_num(cool) + 1) * (excess < -c.PROVEN_COOL_C)
    cool[:] = np.where(np.isnan(excess), cool, run)
    proven[cool > 1] = 1
    hot[:] = ((excess > 0) | (hot == 1)) & (proven != 1)
    return np.asarray(hot == 1)


def vouch_for(memory: Memory, name: str) -> None:
    """The grower says that it is watered, however hot."""
    memory.recall("heat", 3)[memory.names.index(name), 2] = 1
