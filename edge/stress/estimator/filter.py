"""A hidden Markov model of thirst, with a Kalman filter for each signal's baseline.

A baseline is what a plant reads when it is well. It is kept once for each level, so that thirst is
measured from where it began and no evidence counts twice. Rows are plants, or groups of references;
columns are levels.
"""

from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.state import Memory
from edge.stress.looks import Values, outlier_weight
from edge.stress.signals.signal import Signal

NONE, MILD, SEVERE, WET = 0, 1, 3, 4  # only references can be wet
THIRSTY = slice(1, WET)
_BASELINE = "baseline "


@dataclass
class Reading:
    """One signal on one day."""

    value: Values
    noise: Values  # the standard deviation of one look
    averaging: Values  # the share of its variance that is left after the day's looks
    extra_variance: Values  # the variance of what it was compared with
    effect: Values  # what each level adds to it today
    hidden_share: float = c.DULL_SHARE  # of days on which thirst adds nothing

    @property
    def variance(self) -> Values:
        return self.noise**2 * self.averaging + self.extra_variance


class Filter:
    def __init__(self, memory: Memory, changes: Values, days: int) -> None:
        """Moves every row on by so many days. `changes` holds a matrix for each row, or one."""
        self.memory, self.days, self.levels = memory, days, changes.shape[-1]
        self.chances = memory.recall("chances", self.levels)
        joint = self.chances[:, :, None] * np.linalg.matrix_power(changes, days)
        self.chances[:] = joint.sum(axis=1)
        origins = joint / self.chances[:, None, :]
        for key, baseline in memory.arrays.items():
            if key.startswith(_BASELINE):
                mean, variance = baseline[:, 0], baseline[:, 1]
                mixed = np.einsum("njk,nj->nk", origins, mean)
                square = np.einsum("njk,nj->nk", origins, variance + mean**2)
                baseline[:, 0], baseline[:, 1] = mixed, np.maximum(square - mixed**2, 0)
        new = np.isnan(self.chances[:, NONE])
        self.chances[new] = c.THIRSTY_AT_FIRST / (self.levels - 1)
        self.chances[new, NONE] = 1 - c.THIRSTY_AT_FIRST

    @property
    def thirst(self) -> Values:
        return np.asarray(self.chances[:, THIRSTY].sum(axis=1))

    @property
    def beyond_mild(self) -> Values:
        return np.asarray(self.chances[:, MILD + 1 : WET].sum(axis=1))

    def baseline(self, signal: Signal) -> tuple[Values, Values]:
        """Its mean and variance, to be changed in place. NaN before the first reading."""
        both = self.memory.recall(_BASELINE + signal.name, 2, self.levels)
        return both[:, 0], both[:, 1]

    def tracks(self, signal: Signal) -> bool:
        return _BASELINE + signal.name in self.memory.arrays

    def let_wander(self, signal: Signal, daily: Values) -> None:
        """What the days since the last estimate do to the baseline."""
        mean, variance = self.baseline(signal)
        variance += daily[:, None] ** 2 * self.days
        if signal.baseline_sd:  # it returns to zero, so it cannot follow a slow thirst far
            kept = np.exp(-self.days / c.BASELINE_DAYS)
            mean[:] = np.nan_to_num(mean * kept)
            variance[:] = np.nan_to_num(variance * kept**2, nan=signal.baseline_sd**2)

    def add_up(self, signal: Signal, effect: Values, sd: Values) -> None:
        """Growth that is lost stays lost, so its effect goes into the baseline."""
        mean, variance = self.baseline(signal)
        mean += effect
        variance += (signal.effect_cv * effect) ** 2 + sd[:, None] ** 2

    def surprise(self, signal: Signal, reading: Reading) -> Values:
        """By how many standard deviations the reading is above a well plant's."""
        mean, variance = self.baseline(signal)
        return (reading.value - mean[:, NONE]) / np.sqrt(reading.variance + variance[:, NONE])

    def visibility(self, signal: Signal, reading: Reading) -> Values:
        """By how many standard deviations mild thirst would have shown; NaN with no reading."""
        mean, variance = self.baseline(signal)
        effect = reading.effect[:, MILD]
        if signal.daily_effect:
            effect = np.maximum(effect, mean[:, MILD] - mean[:, NONE])
        elif not signal.baseline_sd:  # one morning does not make a past
            effect = effect * (np.nan_to_num(self.memory.recall("mornings")) / 2).clip(0.2, 1)
        deviation = np.sqrt(reading.variance + variance[:, NONE])
        return np.where(np.isnan(reading.value), np.nan, effect / deviation)

    def ratios(self, signal: Signal, reading: Reading) -> Values:
        """Each level's likelihood against that of none; 1 with no reading."""
        mean, variance = self.baseline(signal)
        effect = np.zeros_like(mean) if signal.daily_effect else reading.effect
        above, plain = reading.value[:, None] - mean, variance + reading.variance[:, None]
        short, beyond = (np.sqrt(plain + (share * effect) ** 2) for share in c.WARMTH_CV)
        errors = (above - effect) / np.where((above - effect) * effect < 0, short, beyond)
        # There is no being too warm for severe, or too cool for wet.
        errors[:, SEVERE] = errors[:, SEVERE].clip(max=1)
        errors[:, WET:] = errors[:, WET:].clip(np.where(effect[:, WET:] < 0, -1, -np.inf))

        shown = _density(errors) * 2 / (short + beyond)
        hidden = _density(above / np.sqrt(plain)) / np.sqrt(plain)
        # With few references, the glitch may as well be theirs.
        fragile = (
            1
            + c.LONE_REFERENCE_GLITCHES
            * (reading.extra_variance / reading.noise**2).clip(max=1) ** 3
        )
        glitch = signal.glitch_density * fragile[:, None] / np.sqrt(plain[:, :1])
        likelihood = shown + reading.hidden_share * (hidden - shown) + glitch
        ratios = np.nan_to_num(likelihood / likelihood[:, :1], nan=1)
        # Wider levels have heavier tails on both sides, but being cool is no sign of thirst.
        ratios[:, THIRSTY] = ratios[:, THIRSTY].clip(max=np.where(above[:, :1] < 0, 1, np.inf))
        return np.asarray(ratios)

    def weigh(self, ratios: Values) -> None:
        self.chances *= ratios
        self.chances /= self.chances.sum(axis=1, keepdims=True)
        self.chances.clip(1e-9, out=self.chances)

    @property
    def known_well(self) -> Values:
        """How far a reading may teach what is normal. The first mornings may be the odd ones."""
        settled = np.nan_to_num(self.memory.recall("mornings") / c.SETTLED_DAYS).clip(max=1)
        return np.asarray(self.chances[:, NONE] ** (c.CAUTION * settled))

    def learn(self, signal: Signal, reading: Reading) -> None:
        """Move the baseline toward the reading, once the day's evidence has been weighed."""
        mean, variance = self.baseline(signal)
        error, total = reading.value[:, None] - mean, variance + reading.variance[:, None]
        first = np.isnan(mean[:, NONE]) & ~np.isnan(reading.value)
        start = reading.value
        if signal.daily_effect:
            jump = np.nan_to_num(error**2 - c.WILD**2 * total).clip(0)
            gain = variance / (total + jump)
        else:  # only a well plant shows its baseline
            well = np.outer(self.known_well, np.arange(self.levels) == NONE)
            jump, gain = np.zeros(1), variance / total * well * outlier_weight(error / total**0.5)
            start = start - (self.chances * reading.effect).sum(axis=1)
        gain[np.isnan(error)] = 0
        mean += gain * np.nan_to_num(error)
        # A jump may be a bad outline or a pruning, and the next day tells which.
        variance[:] = variance * (1 - gain) + jump
        mean[first], variance[first] = start[first, None], reading.noise[first, None] ** 2


def _density(errors: Values) -> Values:
    """Student's t, with the normal curve's peak."""
    degrees = c.TAIL_DEGREES
    return np.asarray((1 + errors**2 / degrees) ** (-(degrees + 1) / 2) / np.sqrt(2 * np.pi))
