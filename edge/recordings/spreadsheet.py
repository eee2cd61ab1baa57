"""The small CSV files that people keep beside a recording, as spreadsheets save them."""

import csv
import io
import itertools
import re
from collections.abc import Mapping, Sequence
from datetime import date, time
from pathlib import Path
from typing import NamedTuple

from edge.errors import InputError
from edge.recordings.dates import shown_order, take_date
from edge.recordings.files import read_limited

MAX_FILE_MB = 50
_MAX_TITLE_ROWS = 30


class Row(NamedTuple):
    path: Path
    line: int
    cells: dict[str, str]  # by column; every known column of the header is present

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.path}, line {self.line}: {problem}")


def read_rows(path: Path, columns: Mapping[str, Sequence[str]], header_help: str) -> list[Row]:
    """The rows under the first line that names two of the `columns`, or their other spellings."""
    try:
        text = read_limited(path, MAX_FILE_MB).decode("utf-8-sig")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from error
    spellings = {other: name for name, others in columns.items() for other in (name, *others)}
    lines = io.StringIO(text, newline=None).readlines()
    try:
        for start, separator in itertools.product(range(_MAX_TITLE_ROWS), ",;\t|"):
            reader = csv.reader(
                lines[start : start + 1], delimiter=separator, skipinitialspace=True
            )
            header = [spellings.get(_plain(cell)) for cell in next(reader, [])]
            if len(set(header) - {None}) >= 2:
                return _rows(path, lines, start + 1, separator, header)
    except csv.Error as error:
        raise InputError(f"{path} is not a CSV table: {error}") from error
    raise InputError(f"{path} has no header line. {header_help}")


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def _rows(
    path: Path, lines: list[str], start: int, separator: str, header: list[str | None]
) -> list[Row]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise Row(path, start, {}).error(f"two columns mean {twice[0]!r}; rename one")
    rows = []
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    done = start
    for cells in reader:
        source, done = lines[done : start + reader.line_num], start + reader.line_num
        if len(source) > 1 and "".join(source).count('"') % 2:
            raise Row(path, done - len(source) + 1, {}).error("a quote is never closed")
        cells = [cell.strip() for cell in cells]
        padded = zip(header, itertools.chain(cells, itertools.repeat("")), strict=False)
        row = Row(path, done, {name: cell for name, cell in padded if name})
        if not any(row.cells.values()) or (cells[0].startswith("#") and not any(cells[1:])):
            continue
        if any(cells[len(header) :]):
            raise row.error(
                f"it has more cells than the header; put a value with {separator!r} in quotes"
            )
        if sum(_plain(cell) == name for name, cell in row.cells.items()) < 2:  # a repeated header
            rows.append(row)
    return rows


def read_dates(rows: Sequence[Row], column: str) -> list[tuple[date, time | None] | None]:
    """The column's date for each row, with its time if it has one. None for an empty cell."""
    found = [take_date(row.cells.get(column, "")[:80], short_years=True) for row in rows]
    order = shown_order(written for written, _, _ in found if written)
    dates: list[tuple[date, time | None] | None] = []
    for row, (written, clock, _) in zip(rows, found, strict=True):
        day = written.day(order) if written else None
        if not day and (text := row.cells.get(column)):
            doubt = "can be read more than one way" if written else "is not a date"
            raise row.error(f"{text[:40]!r} {doubt}; write it year first, as in 2026-09-20")
        dates.append((day, clock) if day else None)
    return dates
