"""When rounds happen and in what order. Times are the local wall clock, so a change to or from
summer time needs no care: a day has one round, however long the day is."""

import random
from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta

from edge.config.rig import Schedule
from edge.config.scene import Plant

DAY = timedelta(days=1)
FIRST_RETRY = timedelta(minutes=5)
RETRY_ROOM = timedelta(minutes=10)  # left after the last pass, or a quarter of a short window
SHORTEST_GAP = timedelta(minutes=10)  # looks closer than this see the same cloud
OVERRUN = 1.15  # how much longer than the last one a pass may take and still fit


def window(schedule: Schedule, day: date) -> tuple[datetime, datetime]:
    return datetime.combine(day, schedule.start), datetime.combine(day, schedule.end)


def last_ended(schedule: Schedule, now: datetime) -> date:
    """The latest day whose window has closed."""
    return now.date() if now.time() >= schedule.end else now.date() - DAY


def next_day(schedule: Schedule, now: datetime, done: date) -> date:
    """The day of the round that is due now or comes next."""
    return max(done, last_ended(schedule, now)) + DAY


def plan_passes(
    schedule: Schedule, day: date, now: datetime, duration: timedelta, begun: Sequence[datetime]
) -> list[datetime]:
    """When the passes that are still due start: evenly spread, the last ending near the close.

    Thirst shows best late in the morning, so where few passes fit, the early ones give way.
    """
    start, end = window(schedule, day)
    now, left = max(now, start), schedule.looks - len(begun)
    if now >= end or left <= 0:
        return []
    last = end - min(RETRY_ROOM, (end - start) / 4) - OVERRUN * duration
    gap = max(duration, SHORTEST_GAP)

    def spread(first: datetime, most: int) -> list[datetime]:
        """Those after one at `first`."""
        count = max(min(most, (last - first) // (OVERRUN * gap)), 1)
        return [_to_second(first + (last - first) * (n + 1) / count) for n in range(count)]

    if begun:
        if begun[-1] + gap > last:
            return []  # that was the closing pass
        if (planned := spread(begun[-1], left))[0] >= now:
            return planned
    if now >= last:
        return [now]
    if left == 1 or now + OVERRUN * gap > last:
        return [max(_to_second(last), now)]
    return [now, *spread(now, left - 1)]


def _to_second(moment: datetime) -> datetime:
    return moment.replace(microsecond=0)


def retry_at(now: datetime, end: datetime, retries: int) -> datetime | None:
    """Pauses double, but never take more than half of what is left of the window."""
    pause: timedelta = min(FIRST_RETRY * 2**retries, (end - now) / 2)
    return now + pause if pause >= FIRST_RETRY / 2 else None


def visiting_order(views: Mapping[str, Sequence[Plant]], rig: str, day: date) -> list[str]:
    """A new order each day, so that no plant is always seen in the warm end of the morning.

    Each group's references are spread evenly from first to last, to follow the morning's drift.
    """
    names = sorted(views)
    shuffler = random.Random(f"{rig} {day}")
    shuffler.shuffle(names)
    kinds: dict[str | None, list[str]] = {}
    for name in names:
        group = next((plant.group for plant in views[name] if plant.reference), None)
        kinds.setdefault(group, []).append(name)
    place = {
        name: (index + 0.5) / len(alike)
        if group is None or len(alike) == 1
        else index / (len(alike) - 1)
        for group, alike in kinds.items()
        for index, name in enumerate(alike)
    }
    return sorted(names, key=place.__getitem__)
