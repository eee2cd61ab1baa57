"""Dividing a trial into what trains, what chooses, and what is only ever tested."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.setup.trial import TEST_SHARE
from training.dataset import Sample

VALIDATION_SHARE = 0.15
_STARTS = 20


@dataclass(frozen=True)
class Split:
    train: list[Sample]
    validation: list[Sample]
    test: list[Sample]


def split_samples(samples: Sequence[Sample], seed: int) -> Split:
    shares = (1 - VALIDATION_SHARE - TEST_SHARE, VALIDATION_SHARE, TEST_SHARE)
    return Split(*divide(samples, shares, seed))


def divide(samples: Sequence[Sample], shares: Sequence[float], seed: int) -> list[list[Sample]]:
    """A stratified split that keeps units whole: each part gets its share of every class."""
    units = {unit: row for row, unit in enumerate(sorted({sample.unit for sample in samples}))}
    if len(units) < len(shares):
        raise InputError(
            f"{len(units)} plants or groups cannot be split in {len(shares)}: label more of them"
        )
    counts = np.zeros((len(units), 1 + max(sample.treatment for sample in samples)))
    for sample in samples:
        counts[units[sample.unit], sample.treatment] += 1
    counts = counts[:, counts.any(axis=0)]
    counts /= counts.sum(axis=0)
    random = np.random.default_rng(seed)
    tries = [_assign_greedily(counts, np.array(shares), random) for _ in range(_STARTS)]
    _, part_of = min(tries, key=lambda each: round(each[0], 9))
    return [[s for s in samples if part_of[units[s.unit]] == part] for part in range(len(shares))]


def _assign_greedily(
    counts: NDArray[np.float64], shares: NDArray[np.float64], random: np.random.Generator
) -> tuple[float, NDArray[np.int_]]:
    """Give each unit, in random order, to the part that it helps most."""

    def imbalance(held: NDArray[np.float64]) -> NDArray[np.float64]:
        wanted = shares[:, np.newaxis]
        by_part: NDArray[np.float64] = ((held - wanted) ** 2 / wanted + (held == 0)).sum(axis=1)
        return by_part

    held = np.zeros((len(shares), counts.shape[1]))
    part_of = np.zeros(len(counts), int)
    for unit in random.permutation(len(counts)):
        part_of[unit] = np.argmin(imbalance(held + counts[unit]) - imbalance(held))
        held[part_of[unit]] += counts[unit]
    return float(imbalance(held).sum()), part_of
