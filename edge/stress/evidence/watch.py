"""Follows one plant's temperature from day to day, and decides when it has left its normal.

Temperature can be gauged in several ways: against the floor, a dry surface or the air. Each gauge
keeps its own track, and the one that is surest that day decides.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from statistics import fmean
from typing import Literal

from msgspec import Struct

RECENT_DAYS = 6  # a reading waits this long before it counts as normal, so an onset is not learned
NORMAL_DAYS = 10  # the normal follows about this many days
FIRST_DAYS = 3  # the fewest that make a normal
STALE_DAYS = 4
ALARM_SPREADS = 3.6
AT_ONCE_SPREADS = 4.0
LEARNING_SPREADS = 1.5  # nothing is learned while the recent days lie further above normal
SUSPECT_SPREADS = 2.5
VAGUEST_C = 2.0  # a less certain reading cannot vouch for a plant

# These hold where wet and dry differ by USUAL_SPAN_C, and shrink with that span.
USUAL_SPAN_C = 10.0
SUSPECT_MARGIN_C = 0.8  # above a gauge's least alarming rise
AT_ONCE_MARGIN_C = 1.4  # so far above it, one morning is enough
LEVEL_CUTS_C = (2.5, 4.2)  # to moderate, and to severe
EASING_MARGIN_C = 1.0


@dataclass(frozen=True)
class Gauge:
    noise_c: float  # a first guess
    least_noise_c: float
    least_rise_c: float
    # How far healthy plants lie from zero, and the most that is ever accepted as normal.
    # Infinite where only the plant's own first days can tell.
    normal_spread_c: float = math.inf
    most_normal_c: float = math.inf


@dataclass(frozen=True)
class Reading:
    gauge: Gauge
    celsius: float
    noise: float
    doubt: float = 0.0  # of what it was compared with; more days do not average this away


class Track(Struct, frozen=True, array_like=True):
    day: date
    mean: float = 0.0
    weight: int = 0
    recent: tuple[float, ...] = ()

    @property
    def count(self) -> int:
        return self.weight + len(self.recent)

    def normal(self, gauge: Gauge, noise: float) -> tuple[float, float]:
        """The plant's healthy reading and the doubt in it."""
        if not self.weight:
            return 0.0, gauge.most_normal_c / 3.2  # so only what is beyond the limit can alarm
        certainty = self.weight / noise**2 + 1 / gauge.normal_spread_c**2
        normal = self.mean * self.weight / noise**2 / certainty
        return min(max(normal, -gauge.most_normal_c), gauge.most_normal_c), certainty**-0.5

    def keeping(self, days: int, *, learn: bool) -> "Track":
        """With only so many recent readings; the older ones join the normal, or are dropped."""
        split = max(len(self.recent) - days, 0)
        mean, weight = self.mean, self.weight
        for value in self.recent[:split] if learn else ():
            weight = min(weight + 1, NORMAL_DAYS)
            mean += (value - mean) / weight
        return Track(self.day, round(mean, 3), weight, self.recent[split:])


class Watch(Struct, frozen=True, array_like=True):
    tracks: dict[str, Track] = {}
    level: int = 0  # an index into LEVELS
    rise: float = 0.0  # smoothed, while stressed

    def age(self, day: date) -> float:
        """Days since its last reading."""
        return min(((day - track.day).days for track in self.tracks.values()), default=math.inf)


@dataclass(frozen=True)
class Finding:
    status: Literal["well", "suspect", "stressed", "unsure"]
    gauge: str
    rise: float  # above the plant's normal: today's, or smoothed while it is stressed
    level: int = 0
    days: int = 1


def follow(
    watch: Watch, readings: Mapping[str, Reading], day: date, span_c: float | None
) -> tuple[Watch, Finding]:
    scale = min(max((span_c or USUAL_SPAN_C) / USUAL_SPAN_C, 0.4), 1.2)
    tracks = dict(watch.tracks)
    for name, reading in readings.items():
        track = tracks.get(name, Track(day))
        if (day - track.day).days > STALE_DAYS:
            track = track.keeping(0, learn=not watch.level)
        recent = (*track.recent, round(reading.celsius, 2))
        tracks[name] = Track(day, track.mean, track.weight, recent)

    def rise_over(name: str, days: int) -> tuple[float, float]:
        """The mean of the last days above the normal of the days before, and its spread."""
        reading, track = readings[name], tracks[name].keeping(days, learn=not watch.level)
        normal, doubt = track.normal(reading.gauge, reading.noise)
        spread = math.hypot(reading.noise / math.sqrt(len(track.recent)), doubt, reading.doubt)
        return fmean(track.recent) - normal, spread

    name = min(readings, key=lambda name: rise_over(name, 1)[1])
    gauge = readings[name].gauge
    rises = [rise_over(name, days + 1) for days in range(len(tracks[name].recent))]
    if watch.level and math.isfinite(rises[0][1]):
        finding = _while_stressed(watch, name, [rise for rise, _ in rises], scale)
    else:
        finding = _while_well(name, gauge, rises, scale)
    learning = (
        not watch.level and math.isinf(gauge.normal_spread_c) and tracks[name].count < FIRST_DAYS
    )
    if learning and finding.status == "well":
        finding = Finding("unsure", name, finding.rise)
    if watch.level and finding.status == "unsure":
        return watch, finding

    # A gauge with the weather in it must follow the seasons; no other may follow a slow thirst.
    creeping = (
        math.isfinite(gauge.normal_spread_c) and rises[-1][0] > LEARNING_SPREADS * rises[-1][1]
    )
    for name in readings:
        track = tracks[name]
        if watch.level:  # nothing is learned from a stressed plant, nor kept once it has recovered
            tracks[name] = track.keeping(RECENT_DAYS if finding.level else 0, learn=False)
        elif finding.level:
            tracks[name] = track.keeping(finding.days, learn=True)
        else:
            tracks[name] = track.keeping(
                RECENT_DAYS, learn=not creeping or track.weight < FIRST_DAYS
            )
    return Watch(tracks, finding.level, round(finding.rise, 2) if finding.level else 0.0), finding


def _while_well(name: str, gauge: Gauge, rises: list[tuple[float, float]], scale: float) -> Finding:
    """`rises` holds the rise and its spread over the last 1, 2, ... days."""
    today, today_spread = rises[0]
    least = gauge.least_rise_c * scale
    # One odd frame lifts a mean too, so both of the last two mornings must be warm.
    lasting = len(rises) > 1 and min(today, 2 * rises[1][0] - today) > least / 2
    alarms, suspect = [], False
    for days, (rise, spread) in enumerate(rises if lasting else rises[:1], 1):
        at_once = max(least + AT_ONCE_MARGIN_C * scale, AT_ONCE_SPREADS * spread)
        if rise >= (at_once if days == 1 else max(least, ALARM_SPREADS * spread)):
            alarms.append((rise / spread, days, rise))
        suspect |= rise >= max(least + SUSPECT_MARGIN_C * scale, SUSPECT_SPREADS * spread)
    if alarms:
        _, days, rise = max(alarms)
        return Finding("stressed", name, rise, _level(rise / scale), days)
    if suspect:
        return Finding("suspect", name, today)
    return Finding("well" if today_spread <= VAGUEST_C else "unsure", name, today, 0, len(rises))


def _while_stressed(watch: Watch, name: str, rises: list[float], scale: float) -> Finding:
    # The deeper the thirst was, the more a fall says; a mild case must come nearly all the way.
    days = len(rises)
    depth = (days * rises[-1] - 2 * rises[1]) / (days - 2) if days > 2 else watch.rise
    if rises[:2][-1] < min(max(0.45 * depth, 0.5 * scale), 1.5 * scale):
        return Finding("well", name, rises[0], 0, min(days, 2))
    smoothed = watch.rise + 0.4 * (rises[0] - watch.rise)
    level = max(
        _level(smoothed / scale), min(watch.level, _level(smoothed / scale + EASING_MARGIN_C))
    )
    return Finding("stressed", name, smoothed, level, days)


def _level(rise_c: float) -> int:
    return 1 + sum(rise_c >= cut for cut in LEVEL_CUTS_C)
