"""From a signal's value at each look to one reading for each plant."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.compare import Points, expected
from edge.stress.estimator.filter import NONE, Filter, Reading
from edge.stress.estimator.growth_rate import follow_references, growth_rate
from edge.stress.estimator.morning import Morning
from edge.stress.estimator.noise import Noise
from edge.stress.looks import Values, mean_by, robust_weights, variance_share
from edge.stress.signals import SIGNALS
from edge.stress.signals.signal import WARMTH, Signal


@dataclass(frozen=True)
class AboveReferences:
    """Each plant's warmth against the references, by its steadiest gauge."""

    value: Values
    noise: Values
    extra_variance: Values


def read_signals(morning: Morning, plants: Filter) -> dict[Signal, Reading]:
    """Those that some plant has today. Baselines are moved on to today, but learn nothing yet."""
    readings = {}
    for signal in SIGNALS:
        values = signal.measure(morning.looks)
        if not np.isnan(values).all():
            readings[signal] = _read(morning, plants, signal, values)
        elif plants.tracks(signal):
            _read(morning, plants, signal, values)
    return readings


def _read(morning: Morning, plants: Filter, signal: Signal, values: Values) -> Reading:
    learned = Noise(morning.state.groups, signal)
    noise, extra_variance = learned.deviation()[morning.group], np.zeros_like(values)
    if not signal.anchor:
        watered, extra_variance = _watered(morning, plants, signal, values, noise)
        values = values - watered
    plants.let_wander(signal, learned.wander()[morning.group])
    reading = day_reading(morning, signal, values, extra_variance, noise)
    if signal.daily_effect:
        rate = np.nan_to_num(growth_rate(morning, signal)).clip(0)[morning.group]
        rate *= any(signal.growth_loss)
        reading.effect = plants.days * (np.outer(rate, signal.growth_loss) + signal.daily_effect)
        reading.hidden_share = 0
        plants.add_up(signal, reading.effect, c.VIGOUR_SD * rate**2 * plants.days)
    return reading


def _watered(
    morning: Morning, plants: Filter, signal: Signal, values: Values, noise: Values
) -> tuple[Values, Values]:
    trust = morning.reference * plants.chances[:, NONE]
    baseline = plants.baseline(signal)[0][:, NONE]
    if signal.daily_effect:
        follow_references(morning, plants, signal, morning.of_plants(values), trust)
        trust = np.where(np.isnan(baseline), 0, trust)
    plant = morning.looks.plant
    own = values - np.nan_to_num(baseline)[plant]
    points = Points(
        plant, morning.group[plant], morning.looks.hour, own, trust[plant], noise[plant]
    )
    return expected(points, signal.drift_per_hour)


def day_reading(
    morning: Morning, signal: Signal, values: Values, extra_variance: Values, noise: Values
) -> Reading:
    """Every look counts by how much it could show. The effect is left as that share."""
    plant, count = morning.looks.plant, morning.plants
    shown = np.ones_like(values) if signal.daily_effect else morning.sensitivity
    variance = noise[plant] ** 2 + extra_variance
    cv = c.LOOK_CV if signal.baseline_sd else 0
    weights = robust_weights(plant, values, count, shown / variance, np.sqrt(variance), cv)
    value = mean_by(plant, values, count, weights)
    share = variance_share(plant, weights, count)
    averaging = c.SHARED_NOISE + (1 - c.SHARED_NOISE) * share
    scatter = mean_by(plant, (values - value[plant]) ** 2, count, weights)
    disagreement = np.maximum(scatter - (c.WILD * np.hypot(noise, cv * value)) ** 2, 0) * share
    extra_variance = mean_by(plant, extra_variance, count, weights) * averaging + disagreement
    return Reading(
        value, noise, averaging, extra_variance, mean_by(plant, shown, count, weights)[:, None]
    )


def warmth_effect(noise: Values) -> Values:
    """What each level adds to a leaf's temperature on a good morning.

    Sun and still air enlarge both thirst and scatter, so a quiet bench looks for a smaller rise.
    """
    mild = np.sqrt(c.MILD_WARMTH_C * noise).clip(max=c.MOST_MILD_WARMTH_C)
    return np.outer(mild, c.LEVEL_WARMTH)


def above_references(readings: Mapping[Signal, Reading], plants: int) -> AboveReferences:
    best = np.full((3, plants), np.nan)
    for signal, own in readings.items():
        if signal.family == WARMTH and not signal.anchor:
            steadier = ~np.isnan(own.value) & ~(best[1] <= own.noise)
            best = np.where(steadier, [own.value, own.noise, own.extra_variance], best)
    return AboveReferences(*best)
