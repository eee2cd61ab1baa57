"""events.csv: the grower's own log of waterings and pot weights, to check verdicts against."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date, time
from pathlib import Path

from edge.errors import InputError
from edge.recordings.spreadsheet import Row, read_dates, read_rows
from edge.scene import Plant

_COLUMNS = {
    "date": ("day",),
    "plant": ("plant_id", "pot"),
    "water_ml": ("watered_ml",),
    "weight_g": ("pot_weight_g",),
    "note": ("notes", "comment"),
}
_HEADER_HELP = "It needs the columns date, plant and any of water_ml, weight_g and note."
_UNITS = {"water_ml": {"": 1, "ml": 1, "l": 1000}, "weight_g": {"": 1, "g": 1, "kg": 1000}}
_EVERY_PLANT = ("", "all", "*")
_NO_VALUE = ("", "-", "na", "n/a", "nan")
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
    def __init__(self, path: Path | None) -> None:
        self._by_subject: defaultdict[str, dict[date, Event]] = defaultdict(dict)
        self.days: list[date] = []
        if path is None or not path.exists() or not path.stat().st_size:
            return
        rows = read_rows(path, _COLUMNS, _HEADER_HELP)
        if rows and not ("date" in rows[0].cells and rows[0].cells.keys() - {"date", "plant"}):
            raise InputError(f"{path} lacks a column. {_HEADER_HELP}")
        dated = []
        for row, when in zip(rows, read_dates(rows, "date"), strict=True):
            if when is None:
                raise row.error("the date is empty; fill it in or remove the row")
            dated.append((when[0], when[1] or time(), row))
        self.days = sorted({day for day, _, _ in dated})
        for day, _, row in sorted(dated, key=lambda entry: entry[:2]):
            subject = row.cells.get("plant", "")
            days = self._by_subject["" if subject.lower() in _EVERY_PLANT else subject]
            note = " ".join(row.cells.get("note", "").split())
            event = Event(_amount(row, "water_ml"), _amount(row, "weight_g"), note)
            days[day] = days.get(day, Event()).followed_by(event)

    def strangers(self, plants: dict[str, Plant]) -> list[str]:
        """Names in the file that are neither a plant nor a group."""
        groups = {plant.group for plant in plants.values()}
        return sorted(self._by_subject.keys() - {"", *plants, *groups})

    def on(self, plant: Plant, day: date) -> Event | None:
        found = None
        for subject in dict.fromkeys(("", plant.group, plant.id)):
            if event := self._by_subject.get(subject, {}).get(day):
                found = found.followed_by(event) if found else event
        return found


def _amount(row: Row, column: str) -> float | None:
    text = row.cells.get(column, "")
    plain = re.sub(r"[\s'\N{RIGHT SINGLE QUOTATION MARK}]", "", text.lower())
    if plain in _NO_VALUE:
        return None
    match = _AMOUNT.fullmatch(_THOUSANDS.sub(r"\1\3", plain))
    if not match or match["unit"] not in _UNITS[column] or not (match["whole"] or match["part"]):
        raise row.error(f"{column} is {text[:40]!r}; write a plain number, such as 250")
    whole, part, factor = match["whole"], match["part"] or "", _UNITS[column][match["unit"]]
    plainly_written = factor == 1 and not match["power"] and plain == match[0]
    if plainly_written and len(part) == 3 and 0 < int(whole or 0) < 1000:
        raise row.error(f"{column} {text!r} can be read two ways; write {whole}{part} or round it")
    return round(float(f"{whole}.{part}0{match['power'] or ''}") * factor, 3)
