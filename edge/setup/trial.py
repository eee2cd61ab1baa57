"""Plans a watering trial: how large it must be, and which pot gets which treatment."""

import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import count
from statistics import NormalDist

from edge.config.scene import WHOLE, Plant

LABELS = "ABCDEFGH"
LEAST_WATER = 40  # per cent of normal, as in the banana paper

# The rules of edge-train fit, which a trial must be large enough for.
TEST_SHARE = 0.3
ALPHA = 0.025  # the false-positive rate: how often a trial with no effect may pass
FEWEST_PER_CLASS = 3  # one plant each to train, to validate and to test

RECOGNISED = 0.75  # the assumed share of plants whose treatment shows; the rest are guessed at
WANTED_POWER = 0.9
DAYS_BEFORE = 3  # for the pre-treatment control
DAYS_TO_SHOW = 7  # for less water to show in growth as well as warmth


@dataclass(frozen=True)
class Calendar:
    first: date
    first_treated: date  # the first morning after less water was given
    last: date

    @classmethod
    def starting(cls, first: date, vote_days: int) -> "Calendar":
        """Long enough for one whole vote after the treatments have shown."""
        treated = first + timedelta(DAYS_BEFORE)
        return cls(first, treated, treated + timedelta(DAYS_TO_SHOW + vote_days - 1))

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1


def water_percent(treatments: int) -> dict[str, int]:
    step = (100 - LEAST_WATER) / (treatments - 1)
    return {label: round(100 - n * step) for n, label in enumerate(LABELS[:treatments])}


def fewest_per_treatment(treatments: int) -> int:
    """With fewer, chance would too often put every test plant in order: no model could pass."""

    def p_value(tested: int) -> float:
        return float(math.factorial(tested) ** treatments / math.factorial(tested * treatments))

    return next(size for size in count(FEWEST_PER_CLASS) if p_value(_tested(size)) <= ALPHA)


def _tested(per_treatment: int) -> int:
    """The split rounds, and a half may go either way."""
    return math.ceil(per_treatment * TEST_SHARE - 0.5)


def power(treatments: int, per_treatment: int) -> float:
    """The odds of passing the chance gate: a normal approximation, corrected for continuity."""
    tested, normal = treatments * _tested(per_treatment), NormalDist()
    agreement = NormalDist(RECOGNISED * tested - 1, math.sqrt((1 - RECOGNISED**2) * tested))
    return 1 - agreement.cdf(normal.inv_cdf(1 - ALPHA) * math.sqrt(tested))


def advised_per_treatment(treatments: int) -> int:
    sizes = count(fewest_per_treatment(treatments))
    return next(size for size in sizes if power(treatments, size) >= WANTED_POWER)


def assign(plants: Sequence[Plant], treatments: int, seed: int) -> dict[str, str]:
    """Randomised blocks: each run of neighbouring pots of one group gets every treatment once.

    So no treatment goes with a place on the bench, a time in the round or a batch of plants.
    """
    groups = defaultdict(list)
    for plant in sorted(plants, key=_place):
        groups[plant.group].append(plant.id)
    whole = {name: len(ids) - len(ids) % treatments for name, ids in groups.items()}
    # The groups' odd pots form blocks together, which keeps the treatments' counts within one.
    pots = [pot for name, ids in groups.items() for pot in ids[: whole[name]]]
    pots += [pot for name, ids in groups.items() for pot in ids[whole[name] :]]
    generator = random.Random(seed)
    labels: dict[str, str] = {}
    for start in range(0, len(pots), treatments):
        block = generator.sample(LABELS[:treatments], treatments)
        labels.update(zip(pots[start : start + treatments], block, strict=False))
    return {plant.id: labels[plant.id] for plant in plants}


def _place(plant: Plant) -> tuple[float, ...]:
    """Row by row. Pots with no place keep the config's order, which is the order of the round."""
    x, y = plant.at or (0, 0)
    left, top, _, _ = plant.region or WHOLE
    return y, x, top, left
