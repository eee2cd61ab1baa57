"""Name patterns, such as {month}{day}{time}_{kind}_IMG_{plant}_top{year=2018}."""

import re
from datetime import datetime, time

from edge.core.errors import InputError
from edge.recordings.dates import MONTHS, ParsedDate, valid_date
from edge.recordings.names import CAMERA_WORDS, Name

MAX_FREE_PARTS = 5  # each one multiplies the ways to try a name
_MONTH_NAMES = [month[:3] for month in MONTHS]
_MONTH_NAME = f"(?:{'|'.join(_MONTH_NAMES)})[a-z]*"
_FIELDS = {
    "plant": r"[^/]+?",
    "kind": r"[a-z]+",
    "year": r"(?:19|20)\d\d",
    "yy": r"\d\d",
    "month": rf"1[0-2]|0?[1-9]|{_MONTH_NAME}",
    "day": r"3[01]|[12]\d|0?[1-9]",
    "hour": r"2[0-3]|[01]?\d",
    "minute": r"[0-5]\d",
    "second": r"[0-5]\d",
}
# Digits that run together must have their full width, or 111 is both 1-11 and 11-1.
_FULL_WIDTH = {
    "month": rf"1[0-2]|0[1-9]|{_MONTH_NAME}",
    "day": r"3[01]|[12]\d|0[1-9]|[1-9](?=[a-z])",
    "hour": r"2[0-3]|[01]\d",
}
_ANY_SEPARATOR = "\0"
_SHORTHANDS = {
    "{date}": _ANY_SEPARATOR.join(("{year}", "{month}", "{day}")),
    "{time}": _ANY_SEPARATOR.join(("{hour}", "{minute}", "{second}")),
}
_NUMBERS = set(_FIELDS) - {"plant", "kind"}
_PART = re.compile(r"\{([^{}=]*)(?:=([^{}]*))?\}|.", re.DOTALL)
_SUFFIX = re.compile(r"\.(?:jpe?g|png|tiff?|pgm|csv|txt|np[yz]|raw|\*)$", re.IGNORECASE)


class Pattern:
    """Matches the end of a path, without its extension."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._fixed: dict[str, str] = {}
        self._seen: set[str] = set()
        source = _SUFFIX.sub("", text.strip()).replace("\\", "/").removeprefix("./")
        for shorthand, longhand in _SHORTHANDS.items():
            source = source.replace(shorthand, longhand)
        source = re.sub(r"\*+", "*", source)
        if source.count("*") + source.count("{plant}") > MAX_FREE_PARTS:
            raise self._bad(f"it has more than {MAX_FREE_PARTS} of * and {{plant}}")
        parts = list(_PART.finditer(source))
        numeric = [p[0][1:-1] in _NUMBERS or p[0] == _ANY_SEPARATOR for p in parts] + [False]
        regex = "".join(
            self._regex(part, packed=numeric[index - 1] or numeric[index + 1])
            for index, part in enumerate(parts)
        )
        self._check_fields()
        self._compiled = re.compile(f"(?:^|/){regex}$", re.IGNORECASE | re.ASCII)

    @property
    def lacks_year(self) -> bool:
        return "day" in self._seen and not self._seen & {"year", "yy"}

    def read(self, path: str, saved: datetime | None = None) -> Name:
        """A date with no year is the last such day that is not after `saved`."""
        match = self._compiled.search(path)
        if not match:
            raise InputError("its name does not fit --pattern")
        fields = {**self._fixed, **match.groupdict()}
        start, end = match.span("kind") if "kind" in match.groupdict() else (0, 0)
        hour, minute, second = (int(fields.get(part, 0)) for part in ("hour", "minute", "second"))
        return Name(
            twin=path[:start] + path[end:],
            camera=CAMERA_WORDS.get(fields.get("kind", "").lower()),
            day=_day(fields, saved) if "day" in fields else None,
            clock=time(hour, minute, second) if "hour" in fields else None,
            plant=fields.get("plant"),
            place=path[: match.start()],
        )

    def _regex(self, part: re.Match[str], packed: bool) -> str:
        field, value = part.groups()
        if field is None:
            if part[0] in "{}":
                raise self._bad(f"a {part[0]!r} has no partner")
            return {"*": "[^/]*?", _ANY_SEPARATOR: "[-_.:]?"}.get(part[0], re.escape(part[0]))
        if field not in _FIELDS:
            known = ", ".join([*(f"{{{name}}}" for name in _FIELDS), *_SHORTHANDS])
            raise self._bad(f"{{{field}}} is not a field. The fields are {known}")
        if field in self._seen:
            if value is None and field not in self._fixed:
                return f"(?P={field})"
            raise self._bad(f"it gives {{{field}}} twice")
        self._seen.add(field)
        if value is None:
            regex = _FULL_WIDTH.get(field, _FIELDS[field]) if packed else _FIELDS[field]
            return f"(?P<{field}>{regex})"
        if not re.fullmatch(_FIELDS[field], value, re.IGNORECASE | re.ASCII):
            raise self._bad(f"{value!r} cannot be a {field}")
        self._fixed[field] = value
        return ""

    def _check_fields(self) -> None:
        if not self._seen:
            raise self._bad("it has no field. An example: {plant}_{year}-{month}-{day}_{kind}")
        needs = {"day": "month", "month": "day", "year": "day", "yy": "day", "minute": "hour"}
        for field, other in needs.items():
            if field in self._seen and other not in self._seen:
                raise self._bad(f"it has {{{field}}} but no {{{other}}}")

    def _bad(self, why: str) -> InputError:
        return InputError(f"--pattern {self._text[:120]!r} cannot be used: {why}")


def _day(fields: dict[str, str], saved: datetime | None) -> ParsedDate:
    name = fields["month"][:3].lower()
    month = _MONTH_NAMES.index(name) + 1 if name in _MONTH_NAMES else int(name)
    if saved:
        recent = (valid_date(saved.year - back, month, int(fields["day"])) for back in range(9))
        day = next((day for day in recent if day and day <= saved.date()), None)
    else:
        day = valid_date(int(fields.get("year") or fields["yy"]), month, int(fields["day"]))
    if day is None:
        raise InputError("read by --pattern, its date does not exist")
    return ParsedDate(day, day, day.isoformat())
