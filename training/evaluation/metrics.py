"""Scores and their intervals. A plant's days are not independent, so plants are what counts."""

from collections.abc import Callable, Hashable, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

Counts = NDArray[np.float64]

Z_95 = 1.96
RESAMPLES = 1000
UNKNOWN = -1  # no prediction; it indexes the last column of a confusion matrix


class Estimate(Struct, frozen=True):
    """A score with its 95 % interval."""

    value: float
    low: float
    high: float
    count: int  # verdicts
    units: int  # the plants, or groups of files, that they came from


def share(hits: ArrayLike, units: Sequence[Hashable]) -> Estimate:
    """The share of hits, with Wilson's interval at the effective sample size (Korn and Graubard).

    A bootstrap would give 16 plants that are all right an interval of no width.
    """
    index = _numbered(units)
    right = np.bincount(index, weights=np.asarray(hits, dtype=float))
    total = np.bincount(index)
    count, plants = int(total.sum()), len(total)
    value = float(right.sum() / count)

    # With no variance to measure, assume the worst: each plant is one observation.
    effective = float(plants)
    if plants > 1 and 0 < value < 1:
        variance = np.square(right - value * total).sum() / count**2 * plants / (plants - 1)
        effective = min(count, value * (1 - value) / max(float(variance), 1e-12))
        effective *= (Z_95 / _student_95(plants - 1)) ** 2
    z2_per_n = Z_95**2 / effective
    centre = (value + z2_per_n / 2) / (1 + z2_per_n)
    half = float(np.sqrt(z2_per_n * (value * (1 - value) + z2_per_n / 4))) / (1 + z2_per_n)
    return Estimate(value, max(0.0, centre - half), min(1.0, centre + half), count, plants)


def confusion(truth: ArrayLike, pred: ArrayLike, classes: int) -> Counts:
    """A row for each true class; a column for each prediction, and a last one for UNKNOWN."""
    counts = np.zeros((classes, classes + 1))
    np.add.at(counts, (np.asarray(truth, dtype=int), np.asarray(pred, dtype=int)), 1)
    return counts


def resampled(
    score: Callable[[Counts], float],
    truth: ArrayLike,
    pred: ArrayLike,
    units: Sequence[Hashable],
    classes: int,
) -> Estimate:
    """A score of the confusion matrix, with a bootstrap interval that draws whole plants."""
    index = _numbered(units)
    truths, predictions, plants = np.asarray(truth), np.asarray(pred), int(index.max()) + 1
    each = np.stack(
        [confusion(truths[index == n], predictions[index == n], classes) for n in range(plants)]
    )
    draws = np.random.default_rng(0).multinomial(plants, [1 / plants] * plants, RESAMPLES)
    scores = [score(counts) for counts in np.tensordot(draws, each, 1)]
    low, high = np.percentile(scores, [2.5, 97.5])
    return Estimate(score(each.sum(axis=0)), float(low), float(high), len(index), plants)


def accuracy(counts: Counts) -> float:
    return float(np.trace(counts) / counts.sum())


def macro_sensitivity(counts: Counts) -> float:
    return _mean_ratio(np.diag(counts), counts.sum(axis=1))


def macro_specificity(counts: Counts) -> float:
    others = counts.sum() - counts.sum(axis=1)
    false_alarms = counts.sum(axis=0)[:-1] - np.diag(counts)
    return _mean_ratio(others - false_alarms, others)


def macro_precision(counts: Counts) -> float:
    """A class that occurs but is never predicted scores 0."""
    predicted = counts.sum(axis=0)[:-1]
    return _mean_ratio(np.diag(counts), np.where(predicted > 0, predicted, counts.sum(axis=1)))


def quadratic_kappa(counts: Counts) -> float:
    """Over the verdicts that were given: unknown has no distance from any class."""
    given = counts[:, :-1]
    steps = np.arange(len(given))
    cost = np.square(steps[:, None] - steps)
    by_chance = (cost * np.outer(given.sum(axis=1), given.sum(axis=0))).sum()
    return float(1 - (cost * given).sum() * given.sum() / by_chance) if by_chance else 0.0


def _mean_ratio(parts: Counts, wholes: Counts) -> float:
    present = wholes > 0
    return float(np.mean(parts[present] / wholes[present])) if present.any() else 0.0


def _numbered(units: Sequence[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(unit, len(numbers)) for unit in units], dtype=np.intp)


def _student_95(freedom: int) -> float:
    from scipy.special import stdtrit  # late: it takes longer to import than all the rest

    return float(stdtrit(freedom, 0.975))
