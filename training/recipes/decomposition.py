"""Decomposes a trial's measures into growth, treatment, weather and each plant's residual."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from training.dataset import Sample, days_since_first

Numbers = NDArray[np.float64]
Integers = NDArray[np.int_]

# How an effect may set in: (1 - kept ** days) ** delay, from at once to slowly and late.
_KEPT = (0, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)
_DELAYS = (1, 3)
_ROUNDS = 3


@dataclass(frozen=True)
class Components:
    """Each table's last axis is the measures."""

    trend: Numbers  # by day of the trial: a well-watered plant as it grows
    effect: Numbers  # by class and days treated; the last day stands for all later ones
    weather: Numbers  # by morning: how far it moved a well-watered plant
    damping: Numbers  # the share of the weather that each unit of effect takes away
    residual: Numbers  # by plant and day of the trial; NaN where it was not seen


def decompose(samples: Sequence[Sample], values: Numbers, classes: int, grows: bool) -> Components:
    """Fit trend + effect + weather * (1 - damping * effect) + residual to the samples' rows."""
    age = np.array([*days_since_first(samples).values()])
    plant = np.unique([s.plant for s in samples], return_inverse=True)[1]
    morning = np.unique([str(s.morning) for s in samples], return_inverse=True)[1]
    label = np.array([s.label for s in samples])
    longest = max(0, *(s.days_treated or 0 for s in samples))
    treated = np.array([longest if s.days_treated is None else s.days_treated for s in samples])
    # With no word on when treatments began, a change over the days may be the treatment's.
    degree = min(2, age.max()) if grows and longest else 0
    powers = np.vander(np.linspace(-1, 1, age.max() + 1), degree + 1)

    measures = values.shape[1]
    parts = Components(
        trend=np.zeros((len(powers), measures)),
        effect=np.zeros((classes, longest + 1, measures)),
        weather=np.zeros((morning.max() + 1, measures)),
        damping=np.zeros(measures),
        residual=np.full((plant.max() + 1, len(powers), measures), np.nan),
    )
    for measure in range(measures):
        rows = ~np.isnan(values[:, measure])
        value, day, days = values[rows, measure], morning[rows], treated[rows].clip(0)
        moved = np.zeros(len(value))
        for _ in range(_ROUNDS):
            growth, effects = _curves(
                value - moved, powers[age[rows]], label[rows], days, (classes, longest + 1)
            )
            effect = effects[label[rows], days]
            rest = value - powers[age[rows]] @ growth - effect
            weather, damping = _weather(rest, effect, day, len(parts.weather))
            moved = weather[day] * (1 - damping * effect)
        parts.trend[:, measure], parts.effect[..., measure] = powers @ growth, effects
        parts.weather[:, measure], parts.damping[measure] = weather, damping
        parts.residual[plant[rows], age[rows], measure] = rest - moved
    return parts


def _curves(
    value: Numbers, powers: Numbers, label: Integers, treated: Integers, shape: tuple[int, int]
) -> tuple[Numbers, Numbers]:
    """The trend's coefficients, and each class's effect by day. All classes set in alike."""
    classes, days = shape
    fits = []
    for kept, delay in itertools.product(_KEPT, _DELAYS):
        onset = (1 - kept ** np.arange(1.0, days + 1)) ** delay
        onset /= onset[-1]
        design = np.column_stack([powers, np.eye(classes)[label, 1:] * onset[treated, None]])
        solved = np.linalg.lstsq(design, value, rcond=None)[0]
        growth, sizes = np.split(solved, [powers.shape[1]])
        error = np.square(design @ solved - value).sum()
        fits.append((error, growth, np.outer([0, *sizes], onset)))
    return min(fits, key=lambda fit: fit[0])[1:]


def _weather(rest: Numbers, effect: Numbers, day: Integers, days: int) -> tuple[Numbers, float]:
    """Dry air cools a watered leaf and barely touches a shut one, so the effect may damp it."""
    fits = []
    for most in (0, 0.25, 0.5, 0.75):
        damping = most * np.sign(effect.sum()) / (np.abs(effect).max() + 1e-9)
        exposure = 1 - damping * effect
        # The 1 shrinks a morning that few plants saw, or it would take their residual.
        weather = np.bincount(day, exposure * rest, days) / (
            1 + np.bincount(day, exposure**2, days)
        )
        fits.append((np.square(rest - weather[day] * exposure).sum(), weather, float(damping)))
    return min(fits, key=lambda fit: fit[0])[1:]
