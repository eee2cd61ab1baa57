"""Growth in cover against the reference plants of the same group, over the same days."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean

import numpy as np
from msgspec import Struct

from edge.observation import Observation
from edge.stress.evidence.noise import Noise
from edge.stress.evidence.trend import Trend

# Today's size is set against its mean over these days back. Leaves come in steps, so a mere
# slowing shows only over the long window; wilting shows in the short one.
SHORT, LONG = "short growth", "long growth"
WINDOWS = {SHORT: (2, 4), LONG: (8, 11)}
KEPT_DAYS = 12
LEAST_COVER = 1e-6  # a few pixels
FIRST_NOISE = 0.1  # of the logarithm of cover
LEAST_NOISE = 0.04
SIZE_EFFECT = 0.1  # small plants grow faster for their size

ALARM_SPREADS = 3.5
SUSPECT_SPREADS = 2.3
CLEAR_SPREADS = 1.5
VISIBLE_SPREADS = 2.5  # the references must grow by this much, or a halt would not show
LEVEL_CUTS = (0.35, 0.0)  # shares of the references' growth: to moderate, and to severe


class GrowthMemory(Struct, frozen=True, array_like=True):
    sizes: dict[int, float] = {}  # the logarithm of cover, by the day's ordinal
    level: int = 0
    was_slow: bool = False


@dataclass(frozen=True)
class Pace:
    """Growth over one window, as changes in the logarithm of cover."""

    grown: float
    expected: float
    lag: float  # how many spreads it is behind the references
    days: int
    is_visible: bool


@dataclass
class Growth:
    memory: dict[str, GrowthMemory]
    noise: dict[str, Noise]
    paces: dict[str, dict[str, Pace]] = field(default_factory=dict)  # by plant, then window


def weigh_growth(
    day: date,
    today: Mapping[str, Observation],
    references: Collection[str],
    memory: Mapping[str, GrowthMemory],
    noise: Mapping[str, Noise],
) -> Growth:
    now, growth = day.toordinal(), Growth(dict(memory), dict(noise))
    # A plant that is cut off or touches another has a cover that is not its own.
    sizes = {
        plant: {d: size for d, size in memory[plant].sizes.items() if 0 < now - d <= KEPT_DAYS}
        | {now: round(math.log(seen.cover), 4)}
        for plant, seen in today.items()
        if seen.cover and seen.cover > LEAST_COVER and not seen.flags
    }
    sound = {p: sizes[p] for p in references if p in sizes and not memory[p].level}
    for window, (nearest, farthest) in WINDOWS.items():
        known = growth.noise.get(window, Noise(FIRST_NOISE))
        spread = max(known.spread, LEAST_NOISE)
        trends: dict[tuple[int, ...], Trend] = {}
        errors = []
        for plant, own in sizes.items():
            earlier = [d for d in own if now - d >= nearest]
            # After a gap, the last day before it stands in.
            days = tuple([d for d in earlier if now - d <= farthest] or earlier[-1:])
            if not days or (window == LONG and now - min(own) < farthest):
                continue
            if days not in trends:
                trends[days] = _trend(sound, days, now, spread)
            before = fmean(own[d] for d in days)
            if fit := trends[days].expected(before, without=plant):
                grown, expected = own[now] - before, -fit.value
                doubt = math.hypot(spread, fit.slope_doubt)
                errors.append(expected - grown)
                growth.paces.setdefault(plant, {})[window] = Pace(
                    grown,
                    expected,
                    lag=(expected - grown) / doubt,
                    days=round(now - fmean(days)),
                    is_visible=expected > VISIBLE_SPREADS * doubt,
                )
        growth.noise[window] = known.after(errors, most_weight=10)
    for plant, own in sizes.items():
        growth.memory[plant] = _followed(memory[plant], own, growth.paces.get(plant, {}))
    return growth


def size_on(sizes: dict[int, float], days: Collection[int]) -> float:
    return float(np.interp(list(days), list(sizes), list(sizes.values())).mean())


def _trend(
    references: Mapping[str, dict[int, float]], days: tuple[int, ...], now: int, spread: float
) -> Trend:
    """Of shrinkage against size, since a Trend takes a failed reference to read high."""
    before = {p: size_on(own, days) for p, own in references.items() if min(own) <= days[0]}
    points = {plant: (size, size - references[plant][now]) for plant, size in before.items()}
    return Trend(points, spread, SIZE_EFFECT)


def _followed(
    memory: GrowthMemory, sizes: dict[int, float], paces: Mapping[str, Pace]
) -> GrowthMemory:
    if not paces:
        return GrowthMemory(sizes, memory.level)
    slowest, level = max(paces.values(), key=lambda pace: pace.lag), memory.level
    if slowest.lag < CLEAR_SPREADS:
        level = 0
    elif slowest.lag > ALARM_SPREADS and memory.was_slow:  # one bad outline is not a halt
        cuts = (cut * max(slowest.expected, 0) for cut in LEVEL_CUTS)
        level = max(level, 1 + sum(slowest.grown < cut for cut in cuts))
    return GrowthMemory(sizes, level, slowest.lag >= CLEAR_SPREADS)
