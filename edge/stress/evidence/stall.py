"""Notices when the reference plants stop growing abruptly, which ageing does not explain."""

import math
from collections.abc import Iterable
from datetime import date
from statistics import median

from msgspec import Struct

from edge.stress.evidence.growth import FIRST_NOISE, GrowthMemory, size_on

STALLED, RESUMED = 0.4, 0.75  # shares of the earlier growth
ALARM_SPREADS = 3.3
LONGEST_DAYS = 21  # by then the earlier growth is no longer a fair measure


class Stall(Struct, frozen=True, array_like=True):
    """Growth over 3 days, as changes in the logarithm of cover."""

    since: date
    before: float
    lately: float

    def __str__(self) -> str:
        return (
            f"the reference plants' cover changed by {math.expm1(self.lately):+.0%} in 3 days, "
            f"where it had grown {math.expm1(self.before):+.0%}; check the pump and their drippers"
        )


def find_stall(
    day: date, references: Iterable[GrowthMemory], noise: float, known: Stall | None
) -> Stall | None:
    now = day.toordinal()
    if known and (day - known.since).days > LONGEST_DAYS:
        known = None
    seen = [own.sizes for own in references if now in own.sizes]
    if not seen:
        return known
    followed = [sizes for sizes in seen if min(sizes) <= now - 6]
    if not followed:
        return None
    lately = round(median(own[now] - size_on(own, [now - 3]) for own in followed), 3)
    if known:
        resumed = lately > RESUMED * max(known.before, 0)
        return None if resumed else Stall(known.since, known.before, lately)
    before = median(size_on(own, [now - 3]) - size_on(own, [now - 6]) for own in followed)
    clear = max(ALARM_SPREADS * noise * math.sqrt(3 / len(followed)), FIRST_NOISE)
    stalled = lately < STALLED * before and max(before, 0) - lately > clear
    return Stall(day, round(before, 3), lately) if stalled else None
