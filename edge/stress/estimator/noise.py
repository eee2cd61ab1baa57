"""How much each signal scatters on this bench, learned from plants that are well."""

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.state import Memory
from edge.stress.looks import Index, Values, total
from edge.stress.signals.signal import Signal


class Noise:
    """One signal's, for each group. A group with few readings borrows from the other groups."""

    def __init__(self, groups: Memory, signal: Signal) -> None:
        self._signal = signal
        learned = np.nan_to_num(groups.recall(f"noise {signal.name}", 3), copy=False)
        self._weight, self._squares, self._log_wander = learned.T

    def deviation(self) -> Values:
        weight, squares = self._weight, self._squares
        first = c.FIRST_NOISE_WEIGHT**2 / (c.FIRST_NOISE_WEIGHT + weight.sum())  # it fades
        elsewhere = first + weight.sum() - weight
        others = (first * self._signal.first_noise**2 + squares.sum() - squares) / elsewhere
        borrowed = np.minimum(elsewhere, c.BORROWED_NOISE_WEIGHT)
        variance = (borrowed * others + squares) / (borrowed + weight)
        caution = 1 + 2 / (borrowed + weight)  # a variance from few readings may well be too low
        return np.asarray(np.maximum(np.sqrt(variance * caution), self._signal.least_noise))

    def wander(self) -> Values:
        """How far a well plant's baseline moves in a day."""
        return np.asarray(self._signal.wander * np.exp(self._log_wander) * self.deviation())

    def learn(self, group: Index, errors: Values, weights: Values, most: float) -> None:
        """`errors` are in standard deviations. A day adds `most` readings to a group at most."""
        count = len(self._weight)
        weights = np.where(np.isnan(errors), 0, weights)
        squares = total(group, weights * np.minimum(np.nan_to_num(errors) ** 2, c.WILD**2), count)
        squares *= self.deviation() ** 2
        weight = total(group, weights, count)
        counted = np.minimum(most / weight, 1)
        kept = max(c.SMOOTHING, 1 / (1 + weight @ counted / c.MOST_NOISE_WEIGHT))
        self._weight[:] = kept * self._weight + counted * weight
        self._squares[:] = kept * self._squares + counted * squares

    def learn_wander(self, errors: Values, earlier: Values, weights: Values) -> None:
        """Errors that repeat the last day's show a baseline that is held too stiffly."""
        alike = errors.clip(-2, 2) * earlier.clip(-2, 2)
        weights = np.where(np.isnan(alike), 0, weights)
        correlation = np.nan_to_num(alike) @ weights / (weights.sum() + c.WANDER_WEIGHT)
        self._log_wander[:] = (self._log_wander + 2 * correlation).clip(
            -c.WANDER_RANGE, c.WANDER_RANGE
        )
