"""The history as a tidy table: one row for each plant on each day."""

import csv
import io
import itertools
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from operator import attrgetter
from pathlib import Path
from typing import TextIO

from msgspec.json import encode

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.payloads import State
from edge.core.watering import CommandedWatering
from edge.recordings.archive.watered import WATERED_NAME, read_watered
from edge.recordings.events import Event, Events
from edge.recordings.files import replacing
from edge.recordings.tables.columns import cells_of
from edge.store import history

# Columns are only ever added, at the end.
COLUMNS = (
    "day_number", "date", "plant", "group", "reference", "time",
    "stress", "stressed", "method", "label", "confidence_percent", "evidence_days", "reason",
    "canopy_c", "canopy_spread_c", "above_reference_c", "above_bench_c", "minus_contour_c",
    "surroundings_c", "wet_c", "dry_c", "cwsi", "ig", "air_c", "humidity_percent", "vpd_kpa",
    "cover_percent", "growth_vs_reference_percent", "leaf_cielab_l", "leaf_cielab_a",
    "leaf_cielab_b", "alignment_quality", "flags", "photo_problem", "thermal_problem",
    "water_ml", "weight_g", "note",
    "treatment", "canopy_minus_air_c", "floor_c", "surfaces_cwsi", "area", "height", "width",
    "solidity", "hue", "since", "next_step", "needs_water", "watered", "other_looks",
)  # fmt: skip
_OF_STATE = (
    "reference", "stress", "stressed", "method", "label", "reason", "above_reference_c",
    "above_bench_c", "cwsi", "ig", "vpd_kpa", "since", "next_step", "needs_water",
)  # fmt: skip

Row = dict[str, object]


def write_csv(db: sqlite3.Connection, target: Path | TextIO, events_file: Path | None) -> None:
    events = Events(events_file)
    # A replayed archive has its waterings in a file, not in the store.
    archived = read_watered(events_file.with_name(WATERED_NAME)) if events_file else []
    rows = _rows(db, events, archived)
    if not isinstance(target, Path):
        _write(target, rows)
        return
    with replacing(target) as stream:
        # Without the byte-order mark, Excel misreads every letter outside ASCII.
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        _write(text, rows)
        text.detach()


def _write(stream: TextIO, rows: Iterable[Row]) -> None:
    writer = csv.DictWriter(stream, COLUMNS)
    writer.writeheader()
    for row in rows:
        writer.writerow({column: _cell(value) for column, value in row.items()})


def _rows(
    db: sqlite3.Connection, events: Events, archived: Iterable[CommandedWatering]
) -> Iterator[Row]:
    """A logged event has a row even on a day when the rig did not see its plant."""
    plants, judged, waterings = history.plants(db), history.judged_days(db), history.waterings(db)
    for who, at, _ in archived:
        waterings.setdefault(at.date(), {}).setdefault(who, []).append(at)
    for day in sorted({*judged, *events.days, *waterings}):
        states = {state.plant: state for state in history.states_on(db, day)}
        by_plant = itertools.groupby(history.looks_on(db, day), attrgetter("plant"))
        looks, watered = {name: list(own) for name, own in by_plant}, waterings.get(day, {})
        for name in sorted({*states, *watered, *(plants if day in events.days else ())}):
            plant = plants.get(name) or Plant(id=name)
            state, event = states.get(name), events.on(plant, day)
            if state or event or name in watered:
                yield {
                    **_identity(plant, day, judged[0] if judged else day),
                    **(_verdict(state) if state else {}),
                    **(_measures(looks[name]) if name in looks else {}),
                    **vars(event or Event()),
                    "watered": " ".join(
                        f"{at:%H:%M:%S}" for at in sorted({*watered.get(name, ())})
                    ),
                }


def _identity(plant: Plant, day: date, first: date) -> Row:
    number = (day - first).days + 1
    return {"day_number": number, "date": day, "plant": plant.id, "group": plant.group}


def _verdict(state: State) -> Row:
    return {
        **{name: _short(getattr(state, name)) for name in _OF_STATE},
        "confidence_percent": _percent(state.confidence),
        "evidence_days": state.days,
        "growth_vs_reference_percent": _percent(state.growth_vs_reference),
    }


def _measures(looks: Sequence[Observation]) -> Row:
    """The best look fills the columns. All have every digit, to read back to the same verdicts."""
    *others, best = looks
    others.sort(key=attrgetter("taken"))
    packed = encode([cells_of(seen) for seen in others]).decode() if others else None
    return {**cells_of(best), "other_looks": packed}


def _percent(share: float | None) -> float | None:
    return None if share is None else round(100 * share, 3)


def _short(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return _inert(value)
    return value


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at ; and tabs."""
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    pieces = text.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in pieces)
