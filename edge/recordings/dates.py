"""Dates as people write them in names and tables. Day and month are never guessed."""

import re
from collections.abc import Iterable
from datetime import date, time
from typing import Literal, NamedTuple

Order = Literal["day first", "month first"]

NOON = time(12)  # stands in where only the day is known
MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip

_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHORT_YEAR = r"(?P<year>\d\d)"
_NAME = "(?P<name>" + "|".join(f"{m[:3]}(?:{m[3:]})?" for m in MONTHS) + "|sept)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_TIME = (
    r"(?P<hour>\d\d?(?=[-_.:h])|\d\d)(?P<mark>[-_.:h]?)(?P<minute>[0-5]\d)"
    r"(?:(?:(?P=mark)|m)(?P<second>[0-5]\d)(?:s|\.\d{1,9}|\d{3})?)?"
    r"(?: ?(?P<half>[ap])m(?![a-z]))?(?:z(?![a-z]))?(?!\d)"
)
_FORMS = [
    re.compile(form, re.IGNORECASE | re.ASCII)
    for form in (
        rf"(?<!\d){_YEAR}(?P<s>[-_./ ])(?P<month>\d\d?)(?P=s)(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=\d{{6}}(?!\d)|\d{{4}}(?!\d)|\D|$)",
        rf"(?<!\d)(?P<a>\d\d?)(?P<s>[-_./ ])(?P<b>\d\d?)(?P=s){_YEAR}(?!\d)",
        rf"(?<!\d)(?P<a>\d\d)(?P<b>\d\d){_YEAR}(?!\d)",
        rf"(?<![a-z\d]){_DAY}[-_. ]*{_NAME}[-_., ]*{_YEAR}(?!\d)",
        rf"(?<![a-z]){_NAME}[-_. ]*{_DAY}[-_., ]+{_YEAR}(?!\d)",
        rf"(?<!\d){_YEAR}[-_. ]{_NAME}[-_. ]{_DAY}(?!\d)",
        rf"(?<![a-z\d]){_DAY}[- ]{_NAME}[- ]{_SHORT_YEAR}(?!\d)",
    )
]
_SHORT_FORM = re.compile(
    rf"(?<![A-Za-z\d.])(?P<a>\d\d?)(?P<s>[-./])(?P<b>\d\d?)(?P=s){_SHORT_YEAR}(?![\d.])", re.ASCII
)
_TIME_AFTER_DATE = re.compile(rf"(?:[-_T ]|, | at |_-_| - )?{_TIME}", re.IGNORECASE | re.ASCII)
_TIME_ALONE = re.compile(rf"(?<![a-z\d]){_TIME}", re.IGNORECASE | re.ASCII)


class ParsedDate(NamedTuple):
    """A date's readings. They are equal where its form is unambiguous."""

    day_first: date | None
    month_first: date | None
    text: str

    def day(self, order: Order | None) -> date | None:
        """None if it can be read two ways and no `order` is known."""
        if self.day_first and self.month_first and self.day_first != self.month_first:
            return order and (self.day_first if order == "day first" else self.month_first)
        return self.day_first or self.month_first


def infer_order(dates: Iterable[ParsedDate]) -> Order | None:
    """The order that dates written together prove, as 20/09 does for 03/09."""
    orders: set[Order] = set()
    for written in dates:
        if bool(written.day_first) != bool(written.month_first):
            orders.add("day first" if written.day_first else "month first")
    return orders.pop() if len(orders) == 1 else None


def take_date(text: str, short_years: bool = False) -> tuple[ParsedDate | None, time | None, str]:
    """The first date in the text, the time that follows it, and the text without both."""
    for form in [*_FORMS, _SHORT_FORM] if short_years else _FORMS:
        for match in form.finditer(text):
            if written := _written(match):
                after = _TIME_AFTER_DATE.match(text, match.end())
                clock = _clock(after) if after else None
                end = after.end() if after and clock else match.end()
                return written, clock, _without(text, match.start(), end)
    return None, None, text


def ambiguous_date(name: str) -> ParsedDate | None:
    """In a file's name, three pairs of digits may be a date in any order, or a time."""
    written = take_date(name, short_years=True)[0]
    return written and ParsedDate(None, None, written.text)


def take_time(text: str) -> tuple[time | None, str]:
    for match in _TIME_ALONE.finditer(text):
        if (match["second"] or match["mark"] in (":", "h")) and (clock := _clock(match)):
            return clock, _without(text, *match.span())
    return None, text


def valid_date(year: int, month: int, day: int) -> date | None:
    try:
        return date(year + 2000 if year < 100 else year, month, day)
    except ValueError:
        return None


def _written(match: re.Match[str]) -> ParsedDate | None:
    parts = match.groupdict()
    year = int(parts["year"])
    if "a" in parts:
        a, b = int(parts["a"]), int(parts["b"])
        day_first, month_first = valid_date(year, b, a), valid_date(year, a, b)
        if year < 100 and parts["s"] == "-" and valid_date(a, b, year):
            return ParsedDate(None, None, match[0])  # 26-09-20 may begin with its year, too
    else:
        name = parts.get("name", "")[:3].lower()
        month = [m[:3] for m in MONTHS].index(name) + 1 if name else int(parts["month"])
        day_first = month_first = valid_date(year, month, int(parts["day"]))
    return ParsedDate(day_first, month_first, match[0]) if day_first or month_first else None


def _clock(match: re.Match[str]) -> time | None:
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    is_a_counter = hour < 4 and not match["mark"] and not match["second"]  # 0001 is a pot
    if hour > 23 or is_a_counter:
        return None
    return time(hour, int(match["minute"]), int(match["second"] or 0))


def _without(text: str, start: int, end: int) -> str:
    before, after = text[:start].rstrip("-_. "), text[end:].lstrip("-_. ")
    return f"{before}_{after}" if before and after else before or after
