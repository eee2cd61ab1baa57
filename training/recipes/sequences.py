"""Synthetic plant histories, resampled from the components of a trial's.

A trial holds few plants, one spell of weather and one schedule: all are watered, then rationed on
the same day. A head that learned from that alone would count the days. So the components are
resampled, with stress that starts on any day, was always there, or lifts.
"""

import numpy as np

from edge.core.frames import Floats, Mask
from training.recipes.decomposition import Components, Integers, Numbers

RECOVERING_SHARE = 0.1
KEPT_AFTER_WATERING = 0.4  # of the effect, each day: stomata reopen within a day or two
LATE_START_SHARE = 0.2  # histories that begin after the trial did
GAPPY_SHARE, GAP_CHANCE = 0.2, 0.25
LOST_MEASURE_CHANCE = 0.2
BLIND_MEASURE_CHANCE = 0.04  # it shows no stress, as when the soil that it relies on has dried
SEASON = 0.4  # of a day's weather: the trial's few mornings do not show the next weeks' mean


def synthesise_sequences(
    parts: Components, count: int, days: int, recovers: bool, random: np.random.Generator
) -> tuple[Floats, Integers]:
    """Histories as count x days x measures, today last, with the class that holds today."""
    seen = np.argwhere(~np.isnan(parts.residual[..., 0]))
    plant, today = seen[random.integers(len(seen), size=count)].T
    age = today[:, None] - np.arange(days)[::-1]
    known = age.clip(0)

    residuals = parts.residual
    other = np.nan_to_num(residuals[random.integers(len(residuals), size=(count, 1)), known])
    residual = _blend(residuals[plant[:, None], known], other, random.random((count, 1, 1)))
    weathers = parts.weather[random.integers(len(parts.weather), size=(2, count, days + 1))]
    drawn = _blend(weathers[0], weathers[1], random.random((count, days + 1, 1)))
    weather = drawn[:, 1:] + SEASON * drawn[:, :1]
    effect, label = _effects(parts, count, days, recovers, random)
    effect *= ~_faulty(effect.shape, BLIND_MEASURE_CHANCE, random)

    table = parts.trend[known] + effect + weather * (1 - parts.damping * effect) + residual
    table[(age < 0)[..., None] | _missing(table.shape, random)] = np.nan
    return table.astype(np.float32), label


def _blend(first: Numbers, second: Numbers, turn: Numbers) -> Numbers:
    """Keeps the variance and autocorrelation of the two, yet never repeats."""
    return first * np.cos(2 * np.pi * turn) + second * np.sin(2 * np.pi * turn)


def _effects(
    parts: Components, count: int, days: int, recovers: bool, random: np.random.Generator
) -> tuple[Numbers, Integers]:
    classes, longest, _ = parts.effect.shape
    ago = np.arange(days)[::-1]
    label = random.integers(classes, size=count)
    since = random.integers(max(longest, days) + days // 2, size=(count, 1))
    recovering = recovers & (random.random(count) < RECOVERING_SHARE) & (days > 1)
    watered = np.where(recovering[:, None], random.integers(1, days + 1, (count, 1)), 0)
    treated = since + watered - np.maximum(ago, watered)
    effect = parts.effect[label[:, None], treated.clip(0, longest - 1)]
    left = (treated >= 0) * KEPT_AFTER_WATERING ** (watered - ago).clip(0)
    return effect * left[..., None], np.where(recovering, 0, label)


def _faulty(shape: tuple[int, ...], chance: float, random: np.random.Generator) -> Mask:
    """Half of a measure's faults last the whole history, and half come and go."""
    each = shape[0], 1, shape[2]
    return (random.random(each) < chance) & (random.random(shape) < 2 * random.random(each))


def _missing(shape: tuple[int, ...], random: np.random.Generator) -> Mask:
    """Late starts, missed days and dead sensors. Today's picture is always there."""
    count, days, measures = shape
    ago = np.arange(days)[::-1]
    late = random.random((count, 1)) < LATE_START_SHARE
    unseen = late & (ago > random.integers(days, size=(count, 1)))
    gappy = random.random((count, 1)) < GAPPY_SHARE
    unseen |= gappy & (ago > 0) & (random.random((count, days)) < GAP_CHANCE)
    lost = _faulty(shape, LOST_MEASURE_CHANCE, random) & (np.arange(measures) > 0)
    return unseen[..., None] | lost
