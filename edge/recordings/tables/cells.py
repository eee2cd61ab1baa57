"""Turns a table's cells into numbers, moments and names, a column at a time."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from typing import TypeVar

from edge.recordings.dates import NOON, take_date, take_time
from edge.recordings.spreadsheet import NO_VALUE, Block, Sheet, empty_cell, line_error
from edge.recordings.tables.columns import NUMBERS, SIZES

T = TypeVar("T")

MAX_NAME_LETTERS = 200
_YES, _NO = ("true", "t", "yes", "y", "1", "1.0"), ("false", "f", "no", "n", "0", "0.0")
_SPACE = re.compile(r"\s")
_AMBIGUOUS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '\N{RIGHT SINGLE QUOTATION MARK}])\d{3}(?:\1\d{3})*(?!\d)")
_FORMULA_GUARD = re.compile(r"""(?:^|(?<=;))'(?=[ "]*[=+\-@])""")


class Cells:
    """Where one cell leaves its meaning open, the rest of the file decides."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._marks: dict[str, str | None] = {}

    def each(self, block: Block, column: str, read: Callable[[str], T]) -> list[T]:
        """`read` sees each distinct cell once, and raises ValueError with what is wrong."""
        cells = block.columns.get(column) or [""] * len(block.lines)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = read(cell)
            except ValueError as error:
                line = block.lines[cells.index(cell)]
                raise line_error(self._sheet.path, line, str(error)) from None
        return [*map(values.__getitem__, cells)]

    def numbers(self, block: Block, column: str) -> Sequence[float | None]:
        cells, (low, high, _) = block.columns[column], NUMBERS[column]
        point_is_decimal = column not in SIZES or self._sheet.header.separator == ","
        if point_is_decimal and "_" not in "".join(cells):
            with contextlib.suppress(ValueError):
                plain = [float(cell) if cell else None for cell in cells]
                if all(value is None or low < value <= high for value in plain):
                    return plain
        return self.each(block, column, lambda cell: self._number(column, cell))

    def moments(self, block: Block) -> list[datetime]:
        dates, times = self.each(block, "date", self._date), self.each(block, "time", read_time)
        return [
            datetime.combine(day, clock or usual)
            for (day, usual), clock in zip(dates, times, strict=True)
        ]

    def _number(self, column: str, cell: str) -> float | None:
        if cell.lower() in NO_VALUE:
            return None
        text = cell.replace("\N{MINUS SIGN}", "-")
        if column in SIZES:
            text = self._ungrouped(column, _SPACE.sub(" ", text))
        elif column.endswith(("_c", "_percent")):
            text = text.removesuffix("°C" if column.endswith("_c") else "%")
        try:
            value = float(text.replace(",", ".").replace("_", "?"))
        except ValueError:
            raise ValueError(f"{column} is {cell[:40]!r}; write a number, or nothing") from None
        low, high, rule = NUMBERS[column]
        if math.isnan(value) or not low <= value <= high:
            raise ValueError(f"{column} is {cell[:40]}, but {rule}")
        # A size of 0 is what a segmentation gives when it finds no plant.
        return None if value == 0 and column in (*SIZES, "solidity") else value

    def _ungrouped(self, column: str, text: str) -> str:
        """Without its thousands separators."""
        grouped = _GROUPED.match(text)
        if not grouped or text[grouped.end() :].lower().startswith("e"):
            return text
        if _AMBIGUOUS.fullmatch(text):
            if grouped[1] == self._decimal_mark(column, grouped[1]):
                return text
            if self._marks[column] is None:
                whole, decimal = text.replace(",", ""), text.replace(",", ".")
                raise ValueError(
                    f"{column} {text!r} can be read two ways; write {whole} or {decimal}"
                )
        return grouped[0].replace(grouped[1], "") + text[grouped.end() :]

    def _decimal_mark(self, column: str, written: str) -> str | None:
        separator = self._sheet.header.separator
        if written == "." and separator == ",":
            return "."
        if column not in self._marks:
            self._marks[column] = self._infer_mark(column)
        return self._marks[column] or (written if written == "." or separator == ";" else ".")

    def _infer_mark(self, column: str) -> str | None:
        """The decimal mark that this column proves, or else that another does."""
        elsewhere = None
        for block in self._sheet.blocks():
            if mark := _mark_in(column, block.columns[column]):
                return mark
            for name in NUMBERS:
                elsewhere = elsewhere or _mark_in(name, block.columns.get(name, ()))
        return elsewhere

    def _date(self, cell: str) -> tuple[date, time]:
        day, clock = self._sheet.read_date("date", cell)
        # Spreadsheets and pandas put midnight after a bare date.
        return day, clock if clock and clock != time() else NOON


def _mark_in(column: str, cells: Sequence[str]) -> str | None:
    for cell in cells:
        marks = re.findall(r"[.,](?=\d)", cell)
        if len(marks) > 1 and len(set(marks)) == 1:  # 1,234,567
            return "." if marks[0] == "," else ","
        if marks and not (column in SIZES and _AMBIGUOUS.fullmatch(cell)):
            return str(marks[-1])
    return None


def read_time(cell: str) -> time | None:
    if cell.lower() in NO_VALUE:
        return None
    if re.fullmatch(r"([01]\d|2[0-3])(:[0-5]\d){1,2}", cell):
        return time.fromisoformat(cell)
    text = _SPACE.sub(" ", cell[:80])
    clock = take_date(text, short_years=True)[1] or take_time(text)[0]
    if clock is None:
        raise ValueError(f"{cell[:40]!r} is not a time of day; write it as in 09:30")
    return clock


def read_text(cell: str) -> str | None:
    return None if cell.lower() in NO_VALUE else _normalised(cell)


def read_plant(cell: str) -> str:
    if not cell:
        raise ValueError(empty_cell("plant"))
    if len(cell) > MAX_NAME_LETTERS:
        raise ValueError(f"a plant's name may have {MAX_NAME_LETTERS} letters at most")
    return cell if cell.isascii() and cell.isalnum() else _normalised(cell)


def _normalised(text: str) -> str:
    """Names that look alike are alike. The export's guard against formulas is taken off."""
    return _FORMULA_GUARD.sub("", _SPACE.sub(" ", unicodedata.normalize("NFC", text)))


def read_yes_or_no(cell: str) -> bool | None:
    if cell.lower() in NO_VALUE:
        return None
    if cell.lower() not in (*_YES, *_NO):
        raise ValueError(f"reference is {cell[:40]!r}; write true or false")
    return cell.lower() in _YES
