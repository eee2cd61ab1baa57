"""The columns of a table of measurements, and how such a table is told from a thermal frame."""

import re
from pathlib import Path
from typing import NamedTuple

from edge.core.observation import Observation
from edge.recordings.spreadsheet import Header, find_header

HEADER_HELP = (
    "A table of measurements needs the columns plant and date, and any of canopy_c, "
    "canopy_minus_air_c, area, height, width, solidity and hue."
)


class Range(NamedTuple):
    """Wide enough for an instrument's glitches. It stops a wrong unit or a code such as -999."""

    low: float
    high: float
    rule: str


_CELSIUS = Range(-30, 60, "it must be from -30 to 60 °C, not in °F or kelvin")
_SURFACE = Range(-100, 200, "it must be in °C, not in kelvin")
_SIZE = Range(0, 1e15, "a size must be finite and not negative")
_FINITE = Range(-1e6, 1e6, "it must be an ordinary number")

SIZES = ("area", "height", "width")
COLOUR = ("leaf_cielab_l", "leaf_cielab_a", "leaf_cielab_b")
# Each is the name of a field of Observation.
FIELDS = {
    "canopy_c": _CELSIUS,
    "canopy_minus_air_c": Range(-40, 40, "it must be a difference, from -40 to 40 °C"),
    "air_c": _CELSIUS,
    "humidity_percent": Range(0, 100, "it must be from 0 to 100"),
    **dict.fromkeys(SIZES, _SIZE),
    "solidity": Range(0, 2, "it must be a share from 0 to 1, not a percentage"),
    "hue": Range(0, 360, "it must be from 0 to 360 degrees"),
    **dict.fromkeys(("surroundings_c", "floor_c", "wet_c", "dry_c"), _SURFACE),
    **dict.fromkeys(("canopy_spread_c", "minus_contour_c", "alignment_quality"), _FINITE),
}
NUMBERS = {
    **FIELDS,
    "cover_percent": Range(0, 100, "it must be from 0 to 100"),
    **dict.fromkeys(("cwsi", "surfaces_cwsi", *COLOUR), _FINITE),
}
TEXTS = ("treatment", "photo_problem", "thermal_problem")
EVIDENCE = {*SIZES, "canopy_c", "canopy_minus_air_c", "solidity", "hue", "cover_percent"}
EVENTS = ("water_ml", "weight_g", "note", "watered")
# Anyone's table may have these headings, so they are read only from the rig's own export.
_EXPORT_ONLY = ("cwsi", "flags", "stress", *EVENTS)
_ANY_TABLE = ("plant", "date", "time", "group", "reference", "other_looks", *NUMBERS, *TEXTS)
_COLUMNS = dict.fromkeys((*_ANY_TABLE, *_EXPORT_ONLY), ())


def table_header(path: Path) -> Header | None:
    """None unless the file is a table of measurements. It may still lack a column."""
    with path.open(encoding="utf-8-sig", errors="replace") as text:
        header = find_header(text, _COLUMNS, _is_table_header)
    if header is None:
        return None
    unused: set[str] = set() if is_export(header) else set(_EXPORT_ONLY)
    if "surfaces_cwsi" in header.names:
        unused.add("cwsi")  # the verdict's figure, not one look's
    return header._replace(names=[None if name in unused else name for name in header.names])


def is_export(header: Header) -> bool:
    return "thermal_problem" in header.names


def _is_table_header(header: Header) -> bool:
    """A title such as "Date,2026-09-20,Width,160" does not."""
    names = set(header.names)
    values = sum(bool(re.match(r"[-+]?\d", heading)) for heading in header.headings)
    of_a_frame = {None, "date", "time", "width", "height", "note"}
    if {"plant", "date"} <= names and (values < 2 or names & EVIDENCE - of_a_frame):
        return bool(names & EVIDENCE) or not values
    return not values and not names <= of_a_frame


def cells_of(seen: Observation) -> dict[str, str | float]:
    """What was measured at one look, under the table's names and with every digit."""
    cells = {"time": f"{seen.taken:%H:%M:%S}"}
    values = {name: getattr(seen, name) for name in (*FIELDS, *TEXTS)}
    values["cover_percent"] = None if seen.cover is None else round(100 * seen.cover, 12)
    values["surfaces_cwsi"] = seen.cwsi
    values["flags"] = " ".join(seen.flags) or None
    if colour := seen.colour:
        values.update(zip(COLOUR, (colour.lightness, colour.a, colour.b), strict=True))
    return cells | {name: value for name, value in values.items() if value is not None}
