"""What a well-watered plant would read, from a line through the reference plants."""

import math
from collections.abc import Mapping
from statistics import median
from typing import NamedTuple

FAILED_SPREADS = 3.0
Point = tuple[float, float]


class Expected(NamedTuple):
    value: float
    level_doubt: float  # for want of more points
    slope_doubt: float  # for lying far from them


class Trend:
    """A line whose slope stays near zero unless the points insist, fitted without failed points.

    `noise` is a point's spread and `slope_spread` that of likely slopes. A reference that fails
    reads too high; one that reads too low is dropped only if the others outvote it.
    """

    def __init__(self, points: Mapping[str, Point], noise: float, slope_spread: float) -> None:
        self._noise, self._stiffness = noise, (noise / slope_spread) ** 2
        self._points = dict(points)
        self._sums = [
            math.fsum(column) for column in zip(*map(_terms, points.values()), strict=True)
        ]
        while len(self._points) > 1 and (failed := self._failed()) is not None:
            self._sums = self._sums_without(failed)
            del self._points[failed]

    def expected(self, x: float, without: str) -> Expected | None:
        """The value at x, by all but the named point. None if no other is left."""
        if len(self._points) == (without in self._points):
            return None
        count, xs, ys, xxs, xys = self._sums_without(without)
        leverage = xxs - xs * xs / count + self._stiffness
        slope, away = (xys - xs * ys / count) / leverage, x - xs / count
        doubts = self._noise / math.sqrt(count), self._noise * abs(away) / math.sqrt(leverage)
        return Expected(ys / count + slope * away, *doubts)

    def _sums_without(self, name: str) -> list[float]:
        if name not in self._points:
            return self._sums
        return [a - b for a, b in zip(self._sums, _terms(self._points[name]), strict=True)]

    def _failed(self) -> str | None:
        scores = {}
        for name, (x, y) in self._points.items():
            if fit := self.expected(x, name):
                scores[name] = (y - fit.value) / math.hypot(self._noise, *fit[1:])
        highest, lowest = max(scores, key=scores.__getitem__), min(scores, key=scores.__getitem__)
        typical = median(scores.values())
        alone_below = len(scores) > 2 and typical - scores[lowest] > 2 * (scores[highest] - typical)
        if scores[lowest] < -FAILED_SPREADS and alone_below:
            return lowest
        return highest if max(scores[highest], -scores[lowest]) > FAILED_SPREADS else None


def _terms(point: Point) -> tuple[float, ...]:
    x, y = point
    return 1.0, x, y, x * x, x * y
