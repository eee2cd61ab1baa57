"""Makes looks of a table's rows."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, get_args

import msgspec

from edge.core.observation import Colour, Flag, Observation
from edge.recordings.spreadsheet import Block
from edge.recordings.tables.cells import Cells, read_plant, read_text
from edge.recordings.tables.columns import COLOUR, FIELDS, NUMBERS, TEXTS

_other_looks = msgspec.json.Decoder(list[dict[str, str | float]]).decode


def looks_in(
    cells: Cells, block: Block, plants: Sequence[str], moments: Sequence[datetime]
) -> list[Observation | None]:
    """One for each row. None where nothing was measured."""
    numbers = {name: cells.numbers(block, name) for name in block.columns if name in NUMBERS}
    fields: dict[str, Sequence[Any]] = {name: numbers[name] for name in FIELDS if name in numbers}
    fields |= {name: cells.each(block, name, read_text) for name in TEXTS if name in block.columns}
    if covers := numbers.get("cover_percent"):
        fields["cover"] = [None if cover is None else round(cover / 100, 14) for cover in covers]
    if indices := numbers.get("surfaces_cwsi") or numbers.get("cwsi"):
        fields["cwsi"] = indices
    if numbers.keys() >= set(COLOUR):
        colours = zip(*(numbers[name] for name in COLOUR), strict=True)
        fields["colour"] = [_colour(*colour) for colour in colours]
    if "flags" in block.columns:
        fields["flags"] = cells.each(block, "flags", _flags)

    measures = [values for name, values in fields.items() if name != "treatment"]
    nothing = tuple(() if name == "flags" else None for name in fields if name != "treatment")
    names = ("plant", "taken", *fields)
    rows = zip(plants, moments, *fields.values(), strict=True)
    return [
        None if measured == nothing else Observation(**dict(zip(names, row, strict=True)))
        for row, measured in zip(rows, zip(*measures, strict=True), strict=False)
    ]


def other_looks(cells: Cells, block: Block) -> Iterator[Observation]:
    """An export's row holds the day's best look, and the rest in one cell."""
    if not any(block.columns.get("other_looks", ())):
        return
    lines, rows = [], []
    for index, looks in enumerate(cells.each(block, "other_looks", _unpacked)):
        whose = {name: block.columns[name][index] for name in ("plant", "date")}
        lines += [block.lines[index]] * len(looks)
        rows += [look | whose for look in looks]
    if rows:
        names = {name for row in rows for name in row}
        others = Block(lines, {name: [str(row.get(name, "")) for row in rows] for name in names})
        plants = cells.each(others, "plant", read_plant)
        yield from filter(None, looks_in(cells, others, plants, cells.moments(others)))


def _unpacked(cell: str) -> list[dict[str, str | float]]:
    try:
        return _other_looks(cell) if read_text(cell) else []
    except msgspec.DecodeError:
        raise ValueError("other_looks is not as the export wrote it; export it again") from None


def _colour(lightness: float | None, a: float | None, b: float | None) -> Colour | None:
    return None if lightness is None or a is None or b is None else Colour(lightness, a, b)


def _flags(cell: str) -> tuple[str, ...]:
    flags = tuple((read_text(cell) or "").lower().split())
    if not set(flags) <= set(get_args(Flag)):
        raise ValueError(f"flags is {cell[:40]!r}; the flags are {', '.join(get_args(Flag))}")
    return flags
