"""From a signal's value at each look to one reading for each plant."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.compare import Points, expected
from edge.stress.estimator.filter import NONE, Filter, Reading
from edge.stress.estimator.morning import Morning, smooth
from edge.stress.estimator.noise import Noise
from edge.stress.estimator.state import Memory
from edge.stress.looks import Values, first_known, mean_by, outlier_weight, robust_weights, total
from edge.stress.signals.signal import WARMTH, Signal


@dataclass
class Readings:
    """Reads the morning's signals. The plants' filter is moved on, but learns nothing yet."""

    morning: Morning
    plants: Filter
    groups: Memory

    def take(self, signal: Signal) -> Reading | None:
        """None if nobody has this signal today."""
        morning = self.morning
        values = signal.measure(morning.looks)
        measured = not np.isnan(values).all()
        if not (measured or self.plants.tracks(signal)):
            return None
        noise = Noise(self.groups, signal).deviation()[morning.group]
        doubt = np.zeros_like(values)
        if measured and not signal.anchor:
            values, doubt = self._against_references(signal, values, noise)
        self.plants.let_wander(signal, noise)
        reading = day_reading(morning, signal, values, doubt, noise)
        if signal.daily_effect:
            grown = np.nan_to_num(self.growth_rate(signal)).clip(0) * self.plants.days
            grown = grown[morning.group] if signal.growth_loss else np.zeros(morning.plants)
            reading.effect = np.outer(grown, signal.growth_loss or np.zeros(4))
            reading.effect += np.multiply(signal.daily_effect, self.plants.days)
            reading.hidden_share = 0
            vigour = c.VIGOUR_SPREAD * grown**2 / self.plants.days
            self.plants.add_up(signal, reading.effect, vigour)
        if not measured:
            return None
        if signal.anchor:
            reading.anchor_fall = self._fall(signal, signal.anchor(morning.looks))[morning.group]
        return reading

    def growth_rate(self, signal: Signal) -> Values:
        """Each group's references' lately, as a daily change in the logarithm."""
        return self.groups.recall(f"rate {signal.name}")

    def latest_growth(self, signal: Signal) -> Values:
        """The same since they were last seen; NaN unless they were seen today."""
        return self.groups.recall(f"latest {signal.name}")

    def _against_references(
        self, signal: Signal, values: Values, noise: Values
    ) -> tuple[Values, Values]:
        morning, plant = self.morning, self.morning.looks.plant
        baseline = self.plants.baseline(signal)[0][:, NONE]
        trust = morning.reference * self.plants.chances[:, NONE]
        if signal.daily_effect:
            self._follow_references(signal, values, trust)
            trust = np.where(np.isnan(baseline), 0, trust)
        points = Points(
            plant,
            morning.group[plant],
            morning.looks.hour,
            values - np.nan_to_num(baseline)[plant],
            trust[plant],
            noise[plant],
        )
        watered, doubt = expected(points, signal.drift_per_hour)
        return values - watered, doubt

    def _follow_references(self, signal: Signal, values: Values, trust: Values) -> None:
        """Only changes count, so each plant's baseline starts where the references then stand."""
        morning = self.morning
        mean, variance = self.plants.baseline(signal)
        own = morning.of_plants(values)
        grown, noise = own - mean[:, NONE], np.full_like(own, signal.first_noise)
        weights = robust_weights(morning.group, grown, morning.groups, trust, noise)
        level = mean_by(morning.group, grown, morning.groups, weights)
        fresh = mean_by(morning.group, own, morning.groups, trust)
        restart = np.isnan(level) & ~np.isnan(fresh)  # no reference links today to the past
        mean[restart[morning.group]] = np.nan
        new = restart[morning.group] & morning.reference
        mean[new] = (own - fresh[morning.group])[new, None]
        variance[new] = signal.first_noise**2

        last, age = self.groups.recall(f"level {signal.name}", 2).T
        age += self.plants.days
        self.latest_growth(signal)[:] = (last - level) / age
        smooth(self.growth_rate(signal), self.latest_growth(signal))
        level = first_known(level, fresh)
        seen = ~np.isnan(level)
        last[seen], age[seen] = level[seen], 0

    def _fall(self, signal: Signal, anchor: Values) -> Values:
        """An anchor far below its usual, on a cold morning or hosed, makes any leaf look warm."""
        morning = self.morning
        today = mean_by(morning.group, morning.of_plants(anchor), morning.groups)
        usual = self.groups.recall(f"usual {signal.name}")
        fall = np.where(usual - today > c.ANCHOR_FALL_C, usual - today, 0)
        smooth(usual, today, c.ANCHOR_SMOOTHING * outlier_weight(fall / c.ANCHOR_FALL_C) ** 2)
        return fall


def day_reading(
    morning: Morning, signal: Signal, values: Values, doubt: Values, noise: Values
) -> Reading:
    """Every look counts by how much it could show. The effect is left as that share."""
    plant, count = morning.looks.plant, morning.plants
    shown = morning.sensitivity if signal.family == WARMTH else np.ones_like(values)
    variance = noise[plant] ** 2 + doubt
    spread = c.LOOK_SPREAD if signal.baseline_spread else 0
    weights = robust_weights(plant, values, count, shown / variance, np.sqrt(variance), spread)
    value = mean_by(plant, values, count, weights)
    share = total(plant, weights**2, count) / total(plant, weights, count) ** 2
    averaging = c.SHARED_NOISE + (1 - c.SHARED_NOISE) * share
    scatter = mean_by(plant, (values - value[plant]) ** 2, count, weights)
    disagreement = np.maximum(scatter - (c.WILD * np.hypot(noise, spread * value)) ** 2, 0) * share
    doubt = mean_by(plant, doubt, count, weights) * averaging + disagreement
    return Reading(value, noise, averaging, doubt, mean_by(plant, shown, count, weights)[:, None])


def warmth_effect(noise: Values) -> Values:
    """What each level adds to a leaf's temperature on a good morning.

    Sun and still air enlarge both thirst and scatter, so a quiet bench looks for a smaller rise.
    """
    return np.outer(np.sqrt(c.MILD_WARMTH_C * noise).clip(max=c.MOST_MILD_WARMTH_C), c.LEVEL_WARMTH)


def against_references(readings: Mapping[Signal, Reading], plants: int) -> tuple[Values, Values]:
    """Each plant's warmth by its steadiest gauge, and that gauge's noise."""
    value, noise = np.full((2, plants), np.nan)
    for signal, own in readings.items():
        if signal.family == WARMTH and not signal.anchor:
            steadier = ~np.isnan(own.value) & ~(noise <= own.noise)
            value[steadier], noise[steadier] = own.value[steadier], own.noise[steadier]
    return value, noise
