"""CSV files with a header, as people and spreadsheets save them."""

import contextlib
import csv
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from pathlib import Path
from typing import NamedTuple, TextIO

from edge.core.errors import InputError
from edge.recordings.dates import Order, ParsedDate, infer_order, take_date
from edge.recordings.files import MEGABYTE, open_limited

MAX_FILE_MB = 50
NO_VALUE = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", ".", "\N{EN DASH}", "\N{EM DASH}"}
_MAX_TITLE_ROWS = 30
_MAX_HEADER_LETTERS = 100_000
_BLOCK_CELLS = 50_000
_WORD = re.compile("[A-Za-z]{2}")

Columns = Mapping[str, Sequence[str]]  # each name, and its other spellings


def line_error(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: {problem}")


class Row(NamedTuple):
    sheet: "Sheet"
    line: int
    cells: dict[str, str]  # by column; every known column of the header is present

    def error(self, problem: str) -> InputError:
        return line_error(self.sheet.path, self.line, problem)

    def read_date(self, column: str) -> tuple[date, time | None]:
        try:
            return self.sheet.read_date(column, self.cells[column])
        except ValueError as error:
            raise self.error(str(error)) from None


class Block(NamedTuple):
    """Some rows, by column: a column at a time converts several times faster than a row."""

    lines: Sequence[int]
    columns: dict[str, list[str]]


class Header(NamedTuple):
    line: int
    separator: str
    headings: list[str]  # as written
    names: list[str | None]  # None for a column that is not known

    @property
    def unknown(self) -> list[str]:
        pairs = zip(self.headings, self.names, strict=True)
        return [heading for heading, name in pairs if heading and not name]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: Header
    megabytes: int = MAX_FILE_MB
    _orders: dict[str, Order | None] = field(default_factory=dict, compare=False)

    def read_date(self, column: str, cell: str) -> tuple[date, time | None]:
        """For 03/09/2026, the rest of the column may show whether the day comes first."""
        written, clock = _parse_date(cell)
        if written and not written.day(None) and column not in self._orders:
            cells = (each for block in self.blocks() for each in set(block.columns[column]))
            self._orders[column] = infer_order(filter(None, (_parse_date(c)[0] for c in cells)))
        if day := written and written.day(self._orders.get(column)):
            return day, clock
        problem = "can be read more than one way" if written else "is not a date"
        problem = f"{cell[:40]!r} {problem}; write it year first, as in 2026-09-20"
        raise ValueError(problem if cell else empty_cell(column))

    def blocks(self) -> Iterator[Block]:
        """Reads the file again, and never holds it whole."""
        names = self.header.names
        if twice := [name for name in names if name and names.count(name) > 1]:
            problem = f"two columns mean {twice[0]!r}; rename one"
            raise line_error(self.path, self.header.line, problem)
        with _opened(self.path, self.megabytes) as text:
            rows = self._rows(text)
            while some := list(itertools.islice(rows, 1 + _BLOCK_CELLS // len(names))):
                lines, cells = zip(*some, strict=True)
                columns = zip(names, zip(*cells, strict=True), strict=True)
                yield Block(lines, {name: [*map(str.strip, own)] for name, own in columns if name})

    def _rows(self, text: TextIO) -> Iterator[tuple[int, list[str]]]:
        line, separator, headings, names = self.header
        source: list[str] = []  # the lines of the row that is being read

        def lines() -> Iterator[str]:
            for each in itertools.islice(text, self.header.line, None):
                source.append(each)
                yield each

        key = next(index for index, name in enumerate(names) if name)
        heading = headings[key].lower()
        unusual = {"", heading, f"\ufeff{heading}", f'\ufeff"{heading}"'}
        csv.field_size_limit(4 * MEGABYTE)  # an export keeps a day's looks in one cell
        try:
            for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
                if len(source) > 1 and "".join(source).count('"') % 2:
                    raise line_error(self.path, line + 1, "a quote is never closed")
                line += len(source)
                source.clear()
                if (
                    len(cells) == len(names)
                    and cells[key].strip().lower() not in unusual
                    and "#" not in cells[0]
                ):
                    yield line, cells
                elif tidied := self._tidied(line, cells):
                    yield line, tidied
        except csv.Error as error:
            problem = f"a quote is never closed, or it is not a CSV table: {error}"
            raise line_error(self.path, line + 1, problem) from error

    def _tidied(self, line: int, cells: list[str]) -> list[str] | None:
        """As wide as the header. None for an empty row, a comment or a repeated header."""
        _, separator, _, names = self.header
        cells = [cell.strip() for cell in cells] + [""] * (len(names) - len(cells))
        known = [(name, cell) for name, cell in zip(names, cells, strict=False) if name and cell]
        if not known or (cells[0].startswith("#") and not any(cells[1:])):
            return None
        if any(cells[len(names) :]):
            problem = f"it has more cells than the header; put a value with {separator!r} in quotes"
            raise line_error(self.path, line, problem)
        repeated = sum(_plain(cell) == name for name, cell in known) >= 2
        return None if repeated else cells[: len(names)]


@contextlib.contextmanager
def _opened(path: Path, megabytes: int) -> Iterator[TextIO]:
    with contextlib.ExitStack() as held:
        try:
            stream = held.enter_context(open_limited(path, megabytes))
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        try:
            yield held.enter_context(io.TextIOWrapper(stream, "utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError(f"{path} is not UTF-8 text: save it as 'CSV UTF-8'") from error


def find_header(
    text: TextIO, columns: Columns, accept: Callable[[Header], bool] = lambda _: True
) -> Header | None:
    """The first line that names two of the `columns`, or their other spellings."""
    spellings = {other: name for name, others in columns.items() for other in (name, *others)}
    for number in range(1, _MAX_TITLE_ROWS + 1):
        line = text.readline(_MAX_HEADER_LETTERS)
        if not _WORD.search(line):  # a thermal frame's rows are long, and need no closer look
            continue
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [spellings.get(_plain(cell)) for cell in cells]
            header = Header(number, separator, [cell.strip() for cell in cells], names)
            if len(set(names) - {None}) >= 2 and accept(header):
                return header
    return None


def read_rows(path: Path, columns: Columns, header_help: str) -> list[Row]:
    """All of a small file."""
    with _opened(path, MAX_FILE_MB) as text:
        header = find_header(text, columns)
    if header is None:
        raise InputError(f"{path} has no header line. {header_help}")
    sheet = Sheet(path, header)
    return [
        Row(sheet, line, dict(zip(block.columns, cells, strict=True)))
        for block in sheet.blocks()
        for line, *cells in zip(block.lines, *block.columns.values(), strict=True)
    ]


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "_", heading.lower()).strip("_")


def empty_cell(column: str) -> str:
    return f"the {column} is empty; fill it in or remove the row"


@functools.lru_cache(4096)
def _parse_date(cell: str) -> tuple[ParsedDate | None, time | None]:
    if re.fullmatch(r"(19|20)\d\d-\d\d-\d\d[T ]\d\d:\d\d:\d\d", cell):  # each row may have its own
        with contextlib.suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            return ParsedDate(moment.date(), moment.date(), cell), moment.time()
    return take_date(cell[:80], short_years=True)[:2]
