"""The history as a tidy table: one row for each plant on each day."""

import csv
import io
import sqlite3
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TextIO

from edge.observation import Observation
from edge.payloads import State
from edge.recordings.events import Event, Events
from edge.recordings.files import replacing
from edge.scene import Plant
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
)  # fmt: skip
_OF_STATE = (
    "reference", "stress", "stressed", "method", "label", "reason", "canopy_c",
    "above_reference_c", "above_bench_c", "cwsi", "ig", "vpd_kpa",
)  # fmt: skip
_OF_OBSERVATION = (
    "canopy_spread_c", "minus_contour_c", "surroundings_c", "wet_c", "dry_c", "air_c",
    "humidity_percent", "alignment_quality", "photo_problem", "thermal_problem",
)  # fmt: skip

Row = dict[str, object]


def write_csv(db: sqlite3.Connection, target: Path | TextIO, events_file: Path | None) -> None:
    events = Events(events_file)
    if not isinstance(target, Path):
        _write(db, target, events)
        return
    with replacing(target) as stream:
        # Without the byte-order mark, Excel misreads every letter outside ASCII.
        text = io.TextIOWrapper(stream, "utf-8-sig", newline="")
        _write(db, text, events)
        text.detach()


def _write(db: sqlite3.Connection, stream: TextIO, events: Events) -> None:
    writer = csv.DictWriter(stream, COLUMNS)
    writer.writeheader()
    for row in _rows(db, events):
        writer.writerow({column: _cell(value) for column, value in row.items()})


def _rows(db: sqlite3.Connection, events: Events) -> Iterator[Row]:
    """A logged event has a row even on a day when the rig did not see its plant."""
    plants, judged = history.plants(db), history.judged_days(db)
    for day in sorted({*judged, *events.days}):
        states = {state.plant: state for state in history.states_on(db, day)}
        observations = history.observations_on(db, day)
        for name in sorted({*states, *plants} if day in events.days else states):
            plant = plants.get(name) or Plant(id=name)
            state, seen, event = states.get(name), observations.get(name), events.on(plant, day)
            if state or event:
                yield {
                    **_identity(plant, day, judged[0] if judged else day),
                    **(_verdict(state) if state else {}),
                    **(_measures(seen) if seen else {}),
                    **vars(event or Event()),
                }


def _identity(plant: Plant, day: date, first: date) -> Row:
    number = (day - first).days + 1
    return {"day_number": number, "date": day, "plant": plant.id, "group": plant.group}


def _verdict(state: State) -> Row:
    return {
        **{name: getattr(state, name) for name in _OF_STATE},
        "confidence_percent": _percent(state.confidence),
        "evidence_days": state.days,
        "cover_percent": _percent(state.cover),
        "growth_vs_reference_percent": _percent(state.growth_vs_reference),
        "flags": " ".join(state.flags),
    }


def _measures(seen: Observation) -> Row:
    row: Row = {name: getattr(seen, name) for name in _OF_OBSERVATION}
    if colour := seen.colour:
        row.update(leaf_cielab_l=colour.lightness, leaf_cielab_a=colour.a, leaf_cielab_b=colour.b)
    return {**row, "time": f"{seen.taken:%H:%M:%S}"}


def _percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return round(value, 3)
    if isinstance(value, str):
        return _inert(value)
    return value


def _inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at ; and tabs."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    pieces = text.split(";")
    return ";".join(f"'{p}" if p.lstrip(' "').startswith(tuple("=+-@")) else p for p in pieces)
