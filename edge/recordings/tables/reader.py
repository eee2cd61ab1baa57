"""Reads tables of measurements, whole and checked, before anything of them is stored."""

import contextlib
import functools
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime, time
from pathlib import Path
from typing import IO

import msgspec

from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.core.watering import CommandedWatering
from edge.core.words import some
from edge.recordings.archive.watered import WATERED_NAME
from edge.recordings.dates import NOON
from edge.recordings.files import MEGABYTE
from edge.recordings.formats.kinds import TABLE_SUFFIXES
from edge.recordings.spreadsheet import Block, Sheet, line_error
from edge.recordings.tables.cells import (
    Cells,
    read_plant,
    read_text,
    read_time,
    read_yes_or_no,
)
from edge.recordings.tables.columns import EVENTS, EVIDENCE, HEADER_HELP, is_export, table_header
from edge.recordings.tables.looks import looks_in, other_looks
from edge.recordings.tables.plants import Place, TablePlants, case_clash_notes

MAX_TABLE_MB = 2_000
MAX_ROWS = 10_000_000
MAX_PLANT_DAYS = 10_000_000  # every plant gets a verdict on every day
_BESIDE_A_TABLE = ("events.csv", "labels.csv", WATERED_NAME)

_unspool = msgspec.msgpack.Decoder(list[Observation]).decode


class Tables:
    """Rows come in any order and are wanted by day, so their looks wait in a temporary file."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.paths: list[Path] = []  # as given, with any events.csv or labels.csv among them
        self.sheets: dict[Path, Sheet] = {}  # by resolved path
        self.spans: dict[Path, tuple[date, date]] = {}
        self.days: set[date] = set()
        self.plants = TablePlants()
        self.waterings: list[CommandedWatering] = []  # from an export
        self.notes: list[str] = []  # show them to the user
        self._spool = spool
        self._parts: defaultdict[tuple[Path, date], list[tuple[int, int]]] = defaultdict(list)

    def looks(self, table: Path, day: date) -> list[Observation]:
        looks = []
        for start, size in self._parts.get((table, day), ()):
            self._spool.seek(start)
            looks += _unspool(self._spool.read(size))
        return looks

    def read(self, sheet: Sheet) -> None:
        _check(sheet)
        table, cells, days = sheet.path.resolve(), Cells(sheet), set()
        for block in sheet.blocks():
            plants, moments = cells.each(block, "plant", read_plant), cells.moments(block)
            looks = looks_in(cells, block, plants, moments)
            self._add_plants(sheet, cells, block, plants, moments)
            self._put(table, [*filter(None, looks), *other_looks(cells, block)])
            if is_export(sheet.header):
                self.waterings += _waterings(sheet, cells, block, plants, moments)
                moments = [
                    moment
                    for row, moment in enumerate(moments)
                    if looks[row] or not _is_only_an_event(block, row)
                ]
            days |= {moment.date() for moment in moments}
            self.days |= days
            if len(self.days) * len(self.plants.names) > MAX_PLANT_DAYS:
                raise InputError(f"{sheet.path} has over {MAX_PLANT_DAYS:,} plant-days: split it")
        if not days:
            raise InputError(f"{sheet.path} has no rows under its header")
        self.sheets[table], self.spans[table] = sheet, (min(days), max(days))
        if unused := sheet.header.unknown:
            self.notes.append(f"Columns of {sheet.path.name} not used: {some(unused, 60)}")

    def _put(self, table: Path, looks: Iterable[Observation]) -> None:
        by_day = defaultdict(list)
        for seen in looks:
            by_day[seen.taken.date()].append(seen)
        for day, own in by_day.items():
            start = self._spool.tell()
            self._parts[table, day].append((start, self._spool.write(msgspec.msgpack.encode(own))))

    def _add_plants(
        self,
        sheet: Sheet,
        cells: Cells,
        block: Block,
        plants: Sequence[str],
        moments: Sequence[datetime],
    ) -> None:
        groups = cells.each(block, "group", read_text)
        references = cells.each(block, "reference", read_yes_or_no)
        rows = [*zip(plants, groups, references, strict=True)]
        # A rig's references may have changed during its season, and then its last day counts.
        may_change = is_export(sheet.header)
        for index, row in enumerate(rows):
            if may_change or row not in self.plants.rows:
                self.plants.rows.add(row)
                (name, group, reference), place = row, Place(sheet.path, block.lines[index])
                self.plants.add(name, group, place)
                if reference is not None:
                    self.plants.mark(name, reference, place, moments[index].date(), may_change)


@contextlib.contextmanager
def opened_tables(paths: Sequence[Path]) -> Iterator[Tables]:
    """Reads those of the `paths` that are tables. The others may be recordings."""
    with tempfile.TemporaryFile() as spool:
        tables = Tables(spool)
        for path in paths:
            if not path.is_file() or path.suffix.lower() not in TABLE_SUFFIXES:
                continue
            if len(paths) > 1 and path.name in _BESIDE_A_TABLE:  # as *.csv gives them
                tables.paths.append(path)
            elif header := table_header(path):
                tables.paths.append(path)
                if path.resolve() not in tables.sheets:
                    tables.read(Sheet(path, header, MAX_TABLE_MB))
        tables.notes += case_clash_notes(tables.plants.names)
        if changed := sorted(tables.plants.changed):
            tables.notes.append(f"References changed, so the last day's are used: {some(changed)}.")
        yield tables


def _check(sheet: Sheet) -> None:
    path, (line, _, _, names) = sheet.path, sheet.header
    if missing := [repr(name) for name in ("plant", "date") if name not in names]:
        raise line_error(path, line, f"there is no column {' or '.join(missing)}. {HEADER_HELP}")
    if not EVIDENCE.intersection(names):
        raise line_error(path, line, f"no column holds a measurement. {HEADER_HELP}")
    if MAX_ROWS < path.stat().st_size <= MAX_TABLE_MB * MEGABYTE:
        with path.open("rb") as stream:
            pieces = iter(functools.partial(stream.read, MEGABYTE), b"")
            if sum(piece.count(b"\n") for piece in pieces) > MAX_ROWS + line:
                raise InputError(f"{path} has over {MAX_ROWS:,} rows: split it by date")


def _is_only_an_event(block: Block, row: int) -> bool:
    """Such a row of an export is no sign that its day was judged."""
    filled = {name for name, cells in block.columns.items() if read_text(cells[row])}
    return "stress" not in filled and not filled.isdisjoint(EVENTS)


def _waterings(
    sheet: Sheet, cells: Cells, block: Block, plants: Sequence[str], moments: Sequence[datetime]
) -> Iterator[CommandedWatering]:
    """Those that an export records, so that the same plants are left off the list."""
    commands = cells.each(block, "watered", _times)
    logged = cells.each(block, "water_ml", lambda cell: any(digit in cell for digit in "123456789"))
    has_log = sheet.path.with_name("events.csv").is_file()
    for plant, looked, times, in_log in zip(plants, moments, commands, logged, strict=True):
        for at in (datetime.combine(looked, clock) for clock in times):
            yield CommandedWatering(plant, at, at.date() if at > looked else None)
        if in_log and not has_log:
            yield CommandedWatering(plant, datetime.combine(looked, NOON), None)


def _times(cell: str) -> list[time]:
    return [clock for word in cell.split() if (clock := read_time(word))]
