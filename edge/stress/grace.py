"""The grace period: the time that a thirsty plant is given to recover after a watering.

A log does not say whether a watering answered the list or was a routine ration, so a period is
never extended, and routine waterings start at most one in a thirsty spell.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

DAILY = timedelta(hours=36)  # the longest gap between waterings on a daily routine


class Grace(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How one plant's waterings have fared in its present thirsty spell."""

    watered: datetime | None = None  # the watering whose period is running
    spent: datetime | None = None  # waterings up to this time can start no period
    failed: bool = False  # a period has ended with the plant still thirsty


def routine_gap(period: timedelta) -> timedelta:
    """A watering is routine if another came this shortly before it, on an earlier day."""
    return max(period, DAILY)


def first_thirsty_day(
    grace: Grace, waterings: Sequence[datetime], now: datetime, period: timedelta
) -> Grace:
    """A plant that turns thirsty in spite of its routine is listed at once."""
    if not waterings:
        return grace
    last = waterings[-1]
    if _is_new(last, grace) and now < last + period and not _is_routine(waterings, period):
        return Grace(watered=last)
    return Grace(spent=last)


def started(grace: Grace, waterings: Sequence[datetime], period: timedelta) -> Grace:
    """Start a period with the last of the recent `waterings`, if it earns one."""
    if grace.watered or not waterings or not _is_new(waterings[-1], grace):
        return grace
    if grace.failed and _is_routine(waterings, period):
        return grace
    return replace(grace, watered=waterings[-1])


def ended(grace: Grace, waterings: Sequence[datetime], now: datetime, period: timedelta) -> Grace:
    """For a plant that is still thirsty `now`."""
    if grace.watered is None or now < grace.watered + period:
        return grace
    return Grace(spent=max([grace.watered, *waterings]), failed=True)


def _is_new(watering: datetime, grace: Grace) -> bool:
    return grace.spent is None or watering > grace.spent


def _is_routine(waterings: Sequence[datetime], period: timedelta) -> bool:
    last, gap = waterings[-1], routine_gap(period)
    return any(other.date() < last.date() and last - other <= gap for other in waterings)
