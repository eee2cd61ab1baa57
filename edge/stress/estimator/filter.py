"""A hidden Markov model of thirst, with a Kalman filter for each signal's baseline.

A baseline is what a plant reads when it is well. It is kept once for each level, so a pot that was
always warm and a pot that was always thirsty stay two explanations, and no evidence counts twice.
Rows are plants, or groups of references; columns are levels.
"""

from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.state import Memory
from edge.stress.looks import Flags, Values, outlier_weight
from edge.stress.signals.signal import Signal

NONE, MODERATE, SEVERE = 0, 2, 3
_BASELINE = "baseline "


@dataclass
class Reading:
    """One signal on one day."""

    value: Values
    noise: Values  # the standard deviation of one look
    averaging: Values  # the share of its variance that is left after the day's looks
    doubt: Values  # the variance of what it was compared with
    effect: Values  # what each level adds to it today
    anchor_fall: Values | None = None  # how far its anchor is below the usual
    hidden_share: float = c.DULL_SHARE  # of days on which thirst adds nothing

    @property
    def variance(self) -> Values:
        return self.noise**2 * self.averaging + self.doubt


class Filter:
    def __init__(self, memory: Memory, start: Values, changes: Values, days: int) -> None:
        """Moves every row on by so many days. `changes` holds a matrix for each row, or one."""
        self.memory, self.days, self.levels = memory, days, len(start)
        self.chances = before = memory.recall("chances", self.levels)
        new = np.isnan(before[:, 0])
        before[new] = start
        joint = before[:, :, None] * np.linalg.matrix_power(changes, days)
        after = joint.sum(axis=1)
        origins = joint / after[:, None, :]
        for key, baseline in memory.arrays.items():
            if key.startswith(_BASELINE):
                mean, variance = baseline[:, 0], baseline[:, 1]
                mixed = np.einsum("njk,nj->nk", origins, mean)
                square = np.einsum("njk,nj->nk", origins, variance + mean**2)
                baseline[:, 0], baseline[:, 1] = mixed, np.maximum(square - mixed**2, 0)
        self.chances[~new] = after[~new]

    def baseline(self, signal: Signal) -> tuple[Values, Values]:
        """Its mean and variance, to be changed in place. NaN before the first reading."""
        both = self.memory.recall(_BASELINE + signal.name, 2, self.levels)
        return both[:, 0], both[:, 1]

    def tracks(self, signal: Signal) -> bool:
        return _BASELINE + signal.name in self.memory.arrays

    def let_wander(self, signal: Signal, noise: Values) -> None:
        """What the days since the last estimate do to the baseline."""
        mean, variance = self.baseline(signal)
        variance += (signal.wander * noise[:, None]) ** 2 * self.days
        if signal.baseline_spread:  # it returns to zero, so it cannot follow a slow thirst far
            kept = np.exp(-self.days / c.BASELINE_DAYS)
            mean[:] = np.nan_to_num(mean * kept)
            variance[:] = np.nan_to_num(variance * kept**2, nan=signal.baseline_spread**2)

    def add_up(self, signal: Signal, effect: Values, spread: Values) -> None:
        """Growth that is lost stays lost, so its effect goes into the baseline."""
        mean, variance = self.baseline(signal)
        mean += effect
        variance += (signal.effect_spread * effect) ** 2 + spread[:, None] ** 2

    def surprise(self, signal: Signal, reading: Reading) -> tuple[Values, Values]:
        """How far the reading is above a well plant's, and the standard deviation of that."""
        mean, variance = self.baseline(signal)
        return reading.value - mean[:, NONE], np.sqrt(reading.variance + variance[:, NONE])

    def visibility(self, signal: Signal, reading: Reading) -> Values:
        """By how many standard deviations moderate thirst would have shown; 0 with no reading."""
        mean, _ = self.baseline(signal)
        effect = reading.effect[:, MODERATE]
        if signal.daily_effect:
            effect = np.maximum(effect, mean[:, MODERATE] - mean[:, NONE])
        rise, deviation = self.surprise(signal, reading)
        return np.where(np.isnan(rise), 0, np.nan_to_num(effect / deviation))

    def learn(self, signal: Signal, reading: Reading) -> Values:
        """Move the baselines on, and return each level's likelihood against that of none."""
        mean, variance = self.baseline(signal)
        adds_up = signal.daily_effect is not None  # then the effect is in the baseline already
        effect = np.zeros_like(mean) if adds_up else reading.effect
        above = reading.value[:, None] - mean
        error, plain = above - effect, variance + reading.variance[:, None]
        below_spread, above_spread = (plain + (s * effect) ** 2 for s in c.WARMTH_SPREAD)
        spread = np.where(error * effect < 0, below_spread, above_spread)

        judged = error.copy()  # there is no being too warm for severe, or too cool for wet
        judged[:, SEVERE] = np.minimum(error[:, SEVERE], np.sqrt(spread[:, SEVERE]))
        judged[:, SEVERE + 1 :] = np.maximum(
            error[:, SEVERE + 1 :], -np.sqrt(spread[:, SEVERE + 1 :])
        )
        likelihood = _bell(judged, spread) * 2 / (np.sqrt(below_spread) + np.sqrt(above_spread))
        likelihood += reading.hidden_share * (_bell(above, plain) / np.sqrt(plain) - likelihood)
        likelihood += c.GLITCH_DENSITY / np.sqrt(plain[:, :1])
        ratio = np.nan_to_num(likelihood / likelihood[:, :1], nan=1)
        # Wider levels have heavier tails on both sides, but being cool is no sign of thirst.
        thirst = ratio[:, : SEVERE + 1]
        np.minimum(thirst, np.where(above[:, :1] < 0, 1, np.inf), out=thirst)

        excess = np.maximum(error**2 - c.WILD**2 * spread, 0)
        gain = variance / (spread + excess)
        if not adds_up:  # only a well plant shows its baseline
            well = self.chances[:, NONE] / (self.chances * ratio).sum(axis=1)
            gain *= np.outer(well**2, np.arange(self.levels) == NONE)
            gain *= outlier_weight(error / np.sqrt(spread))
        seen = ~np.isnan(error)
        mean += np.where(seen, gain * error, 0)
        variance *= np.where(seen, 1 - gain, 1)
        if adds_up:  # a jump may be a bad outline or a pruning, and the next day tells which
            variance += np.nan_to_num(excess)
        first: Flags = np.isnan(mean[:, NONE]) & ~np.isnan(reading.value)
        mean[first] = (reading.value[:, None] - effect)[first]
        variance[first] = (reading.noise[:, None] ** 2 + (c.WARMTH_SPREAD[1] * effect) ** 2)[first]
        return np.asarray(ratio)

    def weigh(self, ratios: Values) -> None:
        self.chances *= ratios
        self.chances /= self.chances.sum(axis=1, keepdims=True)
        self.chances.clip(1e-9, out=self.chances)


def _bell(error: Values, variance: Values) -> Values:
    """Student's t, as it would be with a scale of 1 and a peak of 0.4."""
    degrees = c.TAIL_DEGREES
    return np.asarray(0.4 * (1 + error**2 / (degrees * variance)) ** (-(degrees + 1) / 2))
