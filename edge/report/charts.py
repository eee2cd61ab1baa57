"""The geometry of the page's small charts. The template draws them as SVG."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from edge.core.verdict import Stress
from edge.report.means import short_number

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 340, 36, 334, 8, 104
MAX_DOTS = 31

Series = Mapping[date, float]


@dataclass(frozen=True)
class Days:
    """The horizontal axis, on which each day has an equal slot."""

    first: date
    last: date

    @property
    def slot(self) -> float:
        return (RIGHT - LEFT) / ((self.last - self.first).days + 1)

    def x(self, day: date) -> float:
        return round(LEFT + ((day - self.first).days + 0.5) * self.slot, 1)


@dataclass(frozen=True)
class Chart:
    title: str
    line: str  # SVG paths
    dots: str
    guide: str
    guide_name: str
    ticks: list[tuple[int, str]]


def line_chart(
    title: str,
    days: Days,
    series: Series,
    guide: Series,
    guide_name: str,
    at_least: Sequence[float] = (),
) -> Chart | None:
    """The scale always holds `at_least`, so that small noise looks small."""
    if not series:
        return None
    ticks = _ticks([*series.values(), *guide.values(), *at_least])

    low, scale, across = ticks[0], (BOTTOM - TOP) / (ticks[-1] - ticks[0]), _across(days)

    def y(value: float) -> int:
        return round(BOTTOM - (value - low) * scale)

    def points(values: Series) -> list[str]:
        return [f"{across[day]} {y(value)}" for day, value in sorted(values.items())]

    own = points(series)
    dots = "".join(f"M{point}h0" for point in (own if len(own) <= MAX_DOTS else own[-1:]))
    labels = [(y(tick), short_number(tick)) for tick in ticks]
    guide_path = "M" + " ".join(points(guide)) if guide else ""
    return Chart(title, "M" + " ".join(own), dots, guide_path, guide_name if guide else "", labels)


@functools.lru_cache(4)
def _across(days: Days) -> dict[date, str]:
    """Nearly every chart on a page has the same days."""
    every = (days.first + timedelta(n) for n in range((days.last - days.first).days + 1))
    return {day: f"{days.x(day):g}" for day in every}


def _ticks(values: Sequence[float]) -> list[float]:
    low, high = min(values), max(values)
    rough = (high - low or abs(high) or 1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * 0.999)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return [round(index * step, 9) for index in range(first, last + 1)]


def verdict_band(days: Days, verdicts: Iterable[tuple[date, Stress]]) -> dict[Stress, str]:
    """For each level, a path along the days that had it. Days with no verdict stay blank."""
    paths: dict[Stress, str] = {}
    runs = itertools.groupby(enumerate(verdicts), lambda n: (n[1][1], n[1][0].toordinal() - n[0]))
    for (stress, _), run in runs:
        dates = [day for _, (day, _) in run]
        start, length = days.x(dates[0]) - days.slot / 2, len(dates) * days.slot
        paths[stress] = paths.get(stress, "") + f"M{start:.1f} 0h{length:.1f}"
    return paths


def day_marks(days: Days, marked: Iterable[date]) -> str:
    return "".join(f"M{days.x(day):g} {TOP}V{BOTTOM}" for day in marked)


def stacked_counts(
    days: Days, counts: Mapping[date, Mapping[Stress, int]], order: Iterable[Stress]
) -> dict[Stress, str]:
    """For each level, a path of one upright stroke a day. The strokes stack from the bottom."""
    most = max((sum(of_day.values()) for of_day in counts.values()), default=0) or 1
    below = dict.fromkeys(counts, float(BOTTOM))
    paths: dict[Stress, str] = {}
    for stress in order:
        for day, of_day in counts.items():
            if height := of_day.get(stress, 0) / most * (BOTTOM - TOP):
                stroke = f"M{days.x(day):g} {below[day]:.1f}v-{height:.1f}"
                paths[stress] = paths.get(stress, "") + stroke
                below[day] -= height
    return paths
