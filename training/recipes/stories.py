"""New plant histories, put together from the parts of a trial's own.

A trial holds few plants, one spell of weather and one plot: all are watered, then rationed on the
same day. A head that learned from that alone would count the days. So each measure is split into
the day's weather, the treatment's effect and the plant's own part, and these are dealt out afresh,
with stress that starts on any day, was always there, or lifts.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.frames import Floats
from training.dataset import Sample

Whole = NDArray[np.int_]

RECOVERING_SHARE = 0.15
KEPT_AFTER_WATERING = 0.4  # of the effect, each day: stomata reopen within a day or two
LATE_START_SHARE = 0.3  # histories that begin after the trial did
GAPPY_SHARE, GAP_CHANCE = 0.3, 0.25
LOST_MEASURE_CHANCE = 0.04
WEATHER_MARGIN = 1.2  # the coming days will vary more than those few did
_FITTING_ROUNDS = 50


@dataclass(frozen=True)
class Parts:
    """Each table's last axis is the measures."""

    trend: Floats  # by day of the trial: a well-watered plant as it grows
    weather: Floats  # by day of any recording: its departure from the trend
    effect: Floats  # by class and days treated; the last day stands for all later ones
    own: Floats  # by plant and day of the trial; NaN where it was not seen


def take_apart(samples: Sequence[Sample], values: Floats, classes: int, grows: bool) -> Parts:
    """Fit values = weather + effect + own. `values` has a row for each sample."""
    first_day = {s.plant: s.day for s in sorted(samples, key=lambda s: s.day, reverse=True)}
    age = np.array([(s.day - first_day[s.plant]).days for s in samples])
    plant = np.unique([s.plant for s in samples], return_inverse=True)[1]
    morning = np.unique([str(s.morning) for s in samples], return_inverse=True)[1]
    label = np.array([s.label for s in samples])
    longest = max(0, *(s.days_treated or 0 for s in samples))
    treated = np.array([longest if s.days_treated is None else s.days_treated for s in samples])
    cell = np.where(label > 0, label * (longest + 1) + treated, 0)

    level = np.nanmean(values, axis=0)
    days = np.zeros((morning.max() + 1, values.shape[1]))
    for _ in range(_FITTING_ROUNDS):
        cells = _means(values - level - days[morning], cell, classes * (longest + 1))
        # Shrunk, so that a day which holds one class alone does not take that class's effect.
        days = _means(values - level - cells[cell], morning, len(days), shrink=0.2)
    own = values - level - cells[cell] - days[morning]

    effect = (cells - cells[0]).reshape(classes, longest + 1, -1)
    counts = np.bincount(cell, minlength=len(cells)).reshape(classes, -1)
    for index in range(1, classes):
        effect[index] = _smoothed(effect[index], counts[index])
    effect[0] = 0

    degree = min(2 if grows else 0, age.max())
    curve = np.polyfit(age, days[morning], degree) if degree else [days[morning].mean(axis=0)]
    trend = np.vander(np.arange(age.max() + 1), degree + 1) @ np.array(curve)
    table = np.full((plant.max() + 1, len(trend), values.shape[1]), np.nan)
    table[plant, age] = own
    weather = _means(days[morning] - trend[age], morning, len(days))
    tables = trend + level + cells[0], weather, effect, table
    return Parts(*(part.astype(np.float32) for part in tables))


def tell(
    parts: Parts, count: int, days: int, recovers: bool, random: np.random.Generator
) -> tuple[Floats, Whole]:
    """Histories as count x days x measures, today last, with the class that holds today."""
    classes, longest, measures = parts.effect.shape
    seen = np.argwhere(~np.isnan(parts.own[..., 0]))
    plant, today = seen[random.integers(len(seen), size=count)].T
    ago = np.arange(days)[::-1]
    age = today[:, None] - ago
    known = age.clip(0)

    # A blend of two with random signs keeps their spread and persistence, yet never repeats.
    other = np.nan_to_num(parts.own[random.integers(len(parts.own), size=(count, 1)), known])
    own = _blend(parts.own[plant[:, None], known], other, random.random((count, 1, 1)))
    weathers = parts.weather[random.integers(len(parts.weather), size=(2, count, days))]
    weather = _blend(weathers[0], weathers[1], random.random((count, days, 1)))

    label = random.integers(classes, size=count)
    since = random.integers(longest + days // 4, size=(count, 1))
    recovering = recovers & (random.random(count) < RECOVERING_SHARE)
    watered = np.where(recovering[:, None], random.integers(1, days + 1, (count, 1)), 0)
    treated = since + watered - np.maximum(ago, watered)
    effect = parts.effect[label[:, None], treated.clip(0, longest - 1)]
    effect *= ((treated >= 0) * KEPT_AFTER_WATERING ** (watered - ago).clip(0))[..., None]

    table = parts.trend[known] + WEATHER_MARGIN * weather + effect + own
    start = np.where(
        random.random(count) < LATE_START_SHARE, random.integers(days, size=count), days
    )
    gap_chance = GAP_CHANCE * (random.random((count, 1)) < GAPPY_SHARE) * (ago > 0)
    table[(age < 0) | (ago > start[:, None]) | (random.random(age.shape) < gap_chance)] = np.nan
    lost = random.random((count, 1, measures)) < LOST_MEASURE_CHANCE
    lost[..., 0] = False  # the picture's score: without it the head is never asked
    return np.where(lost, np.nan, table).astype(np.float32), np.where(recovering, 0, label)


def _blend(first: Floats, second: Floats, turn: NDArray[np.float64]) -> NDArray[np.float64]:
    return first * np.cos(2 * np.pi * turn) + second * np.sin(2 * np.pi * turn)


def _means(
    values: NDArray[np.float64], group: Whole, groups: int, shrink: float = 1e-9
) -> NDArray[np.float64]:
    sums, counts = np.zeros((2, groups, values.shape[1]))
    np.add.at(sums, group, np.nan_to_num(values))
    np.add.at(counts, group, ~np.isnan(values))
    means: NDArray[np.float64] = sums / (counts + shrink)
    return means


def _smoothed(effect: NDArray[np.float64], counts: Whole) -> NDArray[np.float64]:
    """Average over neighbouring days, more widely as the effect settles."""
    day = np.arange(len(effect))
    closeness = 1 / (1 + ((day[:, None] - day) / (0.2 + 0.2 * np.minimum(day[:, None], day))) ** 4)
    weights = closeness * counts + 1e-12
    smooth: NDArray[np.float64] = weights @ effect / weights.sum(axis=1, keepdims=True)
    return smooth
