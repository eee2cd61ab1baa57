"""events.csv: the grower's own log of waterings and pot weights."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path
from typing import NamedTuple

from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.recordings.dates import take_time
from edge.recordings.spreadsheet import NO_VALUE, Row, Sheet, read_rows

_COLUMNS = {
    "date": ("day",),
    "time": (),
    "plant": ("plant_id", "plant_name", "pot"),
    "group": (),
    "water_ml": ("watered_ml",),
    "weight_g": ("pot_weight_g",),
    "note": ("notes", "comment"),
}
_HEADER_HELP = "It needs the columns date, plant and any of water_ml, weight_g and note."
_UNITS = {"water_ml": {"": 1, "ml": 1, "l": 1000}, "weight_g": {"": 1, "g": 1, "kg": 1000}}
_EVERY_PLANT = ("", "all", "*")
_AMOUNT = re.compile(
    r"(?P<whole>\d{0,9})(?:[.,](?P<part>\d*))?(?P<power>e[-+]?\d\d?)?(?P<unit>[a-z]*)"
)
_THOUSANDS = re.compile(r"^(\d{1,3})([.,])(\d{3})(?=(?!\2)[.,])")  # 1,250.5 and 1.250,5


@dataclass(frozen=True)
class Event:
    """All that was logged for one plant on one day."""

    water_ml: float | None = None
    weight_g: float | None = None
    note: str = ""

    def followed_by(self, later: "Event") -> "Event":
        """Waterings add up, and the last weighing stands."""
        waterings = [ml for ml in (self.water_ml, later.water_ml) if ml is not None]
        return Event(
            sum(waterings) if waterings else None,
            self.weight_g if later.weight_g is None else later.weight_g,
            "; ".join(filter(None, (self.note, later.note)))[:1000],
        )


class Events:
    def __init__(self, path: Path | None, *, skip_bad_rows: bool = False) -> None:
        """A subject is a plant, a group, or "" for all. Skipped rows are listed in `bad_rows`."""
        self._by_subject: defaultdict[str, dict[date, Event]] = defaultdict(dict)
        self.days: list[date] = []
        self.waterings: dict[date, list[tuple[str, time | None]]] = {}  # subjects, and when
        self.bad_rows: list[str] = []
        if path is None or not path.exists() or not path.stat().st_size:
            return
        rows = read_rows(path, _COLUMNS, _HEADER_HELP)
        if rows:
            _check_columns(rows[0].sheet)
        entries = []
        for row in rows:
            try:
                entries.append(_entry(row))
            except InputError as error:
                if not skip_bad_rows:
                    raise
                self.bad_rows.append(str(error))
        self.days = sorted({entry.day for entry in entries})
        entries.sort(key=lambda entry: (entry.day, entry.clock or time()))
        for day, clock, subject, event in entries:
            days = self._by_subject[subject]
            days[day] = days.get(day, Event()).followed_by(event)
            if event.water_ml:
                self.waterings.setdefault(day, []).append((subject, clock))

    def unknown_names(self, plants: dict[str, Plant]) -> list[str]:
        """Names in the file that are neither a plant nor a group."""
        groups = {plant.group for plant in plants.values()}
        return sorted(self._by_subject.keys() - {"", *plants, *groups})

    def on(self, plant: Plant, day: date) -> Event | None:
        found = None
        for subject in subjects_of(plant):
            if event := self._by_subject.get(subject, {}).get(day):
                found = found.followed_by(event) if found else event
        return found


def subjects_of(plant: Plant) -> tuple[str, ...]:
    """The names under which a row concerns this plant."""
    return tuple(dict.fromkeys(("", plant.group, plant.id)))


class _Entry(NamedTuple):
    day: date
    clock: time | None
    subject: str
    event: Event


def _check_columns(sheet: Sheet) -> None:
    columns = set(sheet.header.names)
    if "date" not in columns or columns.isdisjoint({"water_ml", "weight_g", "note"}):
        raise InputError(f"{sheet.path} lacks a column. {_HEADER_HELP}")
    if "plant" not in columns and (unknown := sheet.header.unknown):
        raise InputError(
            f"{sheet.path} has no plant column, and the heading {unknown[0][:40]!r} is not known. "
            "If it names the plants, call it plant; if every row is for all of them, add an "
            "empty plant column."
        )


def _entry(row: Row) -> _Entry:
    day, clock = row.read_date("date")
    clock = take_time(row.cells.get("time", ""))[0] or clock
    subject = row.cells.get("plant", "")
    if subject.lower() in _EVERY_PLANT:
        subject = row.cells.get("group", "")
    note = " ".join(row.cells.get("note", "").split())
    event = Event(_amount(row, "water_ml"), _amount(row, "weight_g"), note)
    return _Entry(day, clock, "" if subject.lower() in _EVERY_PLANT else subject, event)


def _amount(row: Row, column: str) -> float | None:
    text = row.cells.get(column, "")
    plain = re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower())
    if plain in NO_VALUE:
        return None
    match = _AMOUNT.fullmatch(_THOUSANDS.sub(r"\1\3", plain))
    if not match or match["unit"] not in _UNITS[column] or not (match["whole"] or match["part"]):
        raise row.error(f"{column} is {text[:40]!r}; write a plain number, such as 250")
    whole, part, factor = match["whole"], match["part"] or "", _UNITS[column][match["unit"]]
    plainly_written = factor == 1 and not match["power"] and plain == match[0]
    if plainly_written and len(part) == 3 and 0 < int(whole or 0) < 1000:
        raise row.error(f"{column} {text!r} can be read two ways; write {whole}{part} or round it")
    return round(float(f"{whole}.{part}0{match['power'] or ''}") * factor, 3)
