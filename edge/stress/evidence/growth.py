"""Growth in cover against the reference plants of the same group, over the same days."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from statistics import fmean, median

import numpy as np
from msgspec import Struct

from edge.observation import Observation
from edge.stress.evidence.noise import Noise
from edge.stress.evidence.trend import Trend

# Today's size is set against its mean over these days back. Leaves come in steps, so a mere
# slowing shows only over the long window; wilting shows in the short one.
WINDOWS = {"short growth": (2, 4), "long growth": (6, 9)}
SHORT = "short growth"
KEPT_DAYS = 10
FIRST_NOISE = 0.1  # of the logarithm of cover
LEAST_NOISE = 0.04
SIZE_EFFECT = 0.1  # small plants grow faster for their size

ALARM_SPREADS = 3.3
SUSPECT_SPREADS = 2.3
CLEAR_SPREADS = 1.2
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
    spread: float
    days: int

    @property
    def lag(self) -> float:
        """How many spreads it is behind the references."""
        return (self.expected - self.grown) / self.spread

    @property
    def is_visible(self) -> bool:
        return self.expected > VISIBLE_SPREADS * self.spread


@dataclass
class Growth:
    memory: dict[str, GrowthMemory]
    noise: dict[str, Noise]
    paces: dict[str, dict[str, Pace]] = field(default_factory=dict)  # by plant, then window
    references_dry: str | None = None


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
        if seen.cover and not seen.flags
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
            if not days:
                continue
            if days not in trends:
                trends[days] = _trend(sound, days, now, spread)
            before = fmean(own[d] for d in days)
            if fit := trends[days].expected(before, without=plant):
                length = round(now - fmean(days))
                pace = Pace(own[now] - before, -fit[0], math.hypot(spread, fit[1]), length)
                growth.paces.setdefault(plant, {})[window] = pace
                errors.append(pace.lag * spread)
        growth.noise[window] = known.after(errors, most_weight=10)
    for plant, own in sizes.items():
        growth.memory[plant] = _followed(memory[plant], own, growth.paces.get(plant, {}))
    growth.references_dry = _stalled(list(sound.values()), now, growth.noise[SHORT].spread)
    return growth


def _size_on(sizes: dict[int, float], days: Collection[int]) -> float:
    return float(np.interp(list(days), list(sizes), list(sizes.values())).mean())


def _trend(
    references: Mapping[str, dict[int, float]], days: tuple[int, ...], now: int, spread: float
) -> Trend:
    """Of shrinkage against size, since a Trend takes a failed reference to read high."""
    before = {p: _size_on(own, days) for p, own in references.items() if min(own) <= days[0]}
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


def _stalled(references: list[dict[int, float]], now: int, noise: float) -> str | None:
    """Says so if the references have stopped abruptly, which ageing does not explain."""
    followed = [own for own in references if min(own) <= now - 6]
    if not followed:
        return None
    lately = median(own[now] - _size_on(own, [now - 3]) for own in followed)
    before = median(_size_on(own, [now - 3]) - _size_on(own, [now - 6]) for own in followed)
    clear = max(ALARM_SPREADS * noise * math.sqrt(3 / len(followed)), FIRST_NOISE)
    if lately > 0.4 * before or max(before, 0) - lately < clear:
        return None
    return (
        f"the reference plants' cover changed by {math.expm1(lately):+.0%} in 3 days, after "
        f"{math.expm1(before):+.0%} in the 3 before; check the pump and their drippers"
    )
