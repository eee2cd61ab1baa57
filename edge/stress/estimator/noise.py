"""How much each signal scatters on this bench, learned from plants that are well."""

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.state import Memory
from edge.stress.looks import Index, Values, total
from edge.stress.signals.signal import Signal


class Noise:
    """One signal's, for each group. A group with few readings borrows from the whole bench."""

    def __init__(self, groups: Memory, signal: Signal) -> None:
        self._signal = signal
        self._sums = groups.recall(f"noise {signal.name}", 2)  # weight, and weighted variance
        np.nan_to_num(self._sums, copy=False)

    def deviation(self) -> Values:
        weight, squares = self._sums.T
        first = c.FIRST_NOISE_WEIGHT**2 / (c.FIRST_NOISE_WEIGHT + weight.sum())  # it fades
        elsewhere = first + weight.sum() - weight
        others = (first * self._signal.first_noise**2 + squares.sum() - squares) / elsewhere
        borrowed = np.minimum(elsewhere, c.BORROWED_NOISE_WEIGHT)
        variance = (borrowed * others + squares) / (borrowed + weight)
        caution = 1 + 2 / (borrowed + weight)  # a variance from few readings may well be too low
        return np.asarray(np.maximum(np.sqrt(variance * caution), self._signal.least_noise))

    def learn(self, group: Index, errors: Values, weights: Values, most: float) -> None:
        """`errors` are in standard deviations. A day adds `most` readings to a group at most."""
        count = len(self._sums)
        weights = np.where(np.isnan(errors), 0, weights)
        squares = total(group, weights * np.minimum(np.nan_to_num(errors) ** 2, c.WILD**2), count)
        weight = total(group, weights, count)
        today = np.array([weight, squares * self.deviation() ** 2]).T
        today *= np.minimum(most / weight, 1)[:, None]
        self._sums *= max(c.SMOOTHING, 1 / (1 + today[:, 0].sum() / c.MOST_NOISE_WEIGHT))
        self._sums += today
