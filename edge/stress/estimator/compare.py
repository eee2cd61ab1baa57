"""What a watered plant would have read at each look: a line through that pass's references."""

from dataclasses import dataclass

import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Index, Values, outlier_weight, total

_GROUP_APART = 100  # hours, so that one sorted axis holds every group's day


@dataclass(frozen=True)
class Points:
    """One signal's looks, in order of time."""

    plant: Index
    group: Index
    hour: Values
    value: Values  # less the plant's baseline
    trust: Values  # above 0 for a reference: how likely it is to be well
    noise: Values


def expected(points: Points, drift_per_hour: float) -> tuple[Values, Values]:
    """The value and its variance, NaN with no reference. A plant's own looks are left out."""
    reference = np.flatnonzero((points.trust > 0) & ~np.isnan(points.value))
    if not reference.size:
        return np.full_like(points.hour, np.nan), np.full_like(points.hour, np.nan)
    reference = reference[np.argsort(points.group[reference], kind="stable")]
    times = points.hour + _GROUP_APART * points.group
    passes, middles = _passes(points.plant, times, reference)
    hours = times - middles[passes]
    stiffness = (points.noise / max(drift_per_hour, 1e-6)) ** 2

    x, y, own_pass = hours[reference], points.value[reference], passes[reference]
    terms = np.array([np.ones_like(x), x, y, x * x, x * y, y * y])
    weights = trust = points.trust[reference]
    for _ in range(3):  # a failed reference loses its say, where others outvote it
        sums = np.array([total(own_pass, weights * term, len(middles)) for term in terms])
        fitted = _line(sums[:, own_pass], x, stiffness[reference])[0]
        agreement = outlier_weight((y - fitted) / points.noise[reference]) ** 2
        best = np.zeros(len(middles))
        np.maximum.at(best, own_pass, agreement)
        weights = trust * agreement / best[own_pass]

    sums = np.array([total(own_pass, weights * term, len(middles)) for term in terms])[:, passes]
    own = np.unique(own_pass * (points.plant.max() + 1) + points.plant[reference], True, True)[2]
    sums[:, reference] -= np.array([total(own, weights * term, 0)[own] for term in terms])
    sums[:, (sums[0] < 1e-9) | (abs(hours) > _GROUP_APART / 2)] = np.nan
    value, leverage, squares = _line(sums, hours, stiffness)
    # References that disagree are less sure than their number suggests.
    return value, leverage * np.maximum(points.noise**2, squares / np.maximum(sums[0] - 1, 1))


def _passes(plants: Index, times: Values, reference: Index) -> tuple[Index, Values]:
    """Each look's nearest pass, and each pass's middle."""
    starts: list[float] = []
    ends: list[float] = []
    first_seen: dict[int, float] = {}
    for plant, time in zip(plants[reference].tolist(), times[reference].tolist(), strict=True):
        again = time - first_seen.get(plant, time) >= c.PASS_GAP_HOURS
        if again or not ends or time - ends[-1] > _GROUP_APART / 2:
            starts.append(time)
            ends.append(time)
            first_seen = {}
        first_seen.setdefault(plant, time)
        ends[-1] = time
    first, last = np.array(starts), np.array(ends)
    return np.searchsorted((last[:-1] + first[1:]) / 2, times, "right"), (first + last) / 2


def _line(sums: Values, x: Values, stiffness: Values) -> tuple[Values, Values, Values]:
    """The value at x, its leverage and the squared errors. The slope stays small unless forced."""
    weight, xs, ys, xxs, xys, yys = sums
    sxx, sxy = xxs - xs * xs / weight + stiffness, xys - xs * ys / weight
    away = x - xs / weight
    squares = yys - ys * ys / weight - sxy**2 / sxx
    return ys / weight + sxy / sxx * away, 1 / weight + away**2 / sxx, squares
