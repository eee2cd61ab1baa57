"""Temperature tables: one row of pixels on each line, as cameras and spreadsheets save them."""

import csv
import re

import numpy as np

from edge.core.errors import InputError
from edge.recordings.formats.units import Numbers

MIN_SIDE = 4
MAX_LINES = 10_000
NOT_A_TABLE = "it is not a table of temperatures: UTF-8 text with one image row on each line"
_MISSING = ("", "nan", "na", "n/a", "#n/a")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_ROW_OF_NUMBERS = re.compile(rf"\d(?:[\"']?[,;|\t ]+[\"']?[-+]?\.?\d[\d.eE+-]*+){{{MIN_SIDE - 1}}}")
_FAHRENHEIT = re.compile(r"fahrenheit|[°\ufffd(\[] ?F\b|units?\W+F\b", re.IGNORECASE)
_TYPOGRAPHY = {"\N{MINUS SIGN}": "-", "\N{NO-BREAK SPACE}": " "}


def looks_like_table(head: bytes) -> bool:
    """Whether the start of a text file is mostly rows of numbers."""
    text = _text(head)
    rows = [line for line in text.splitlines() if _ROW_OF_NUMBERS.search(line[:200])]
    return 2 * sum(map(len, rows)) > len(text.strip()) > 0


def parse_table(data: bytes) -> tuple[Numbers, bool]:
    """The numbers, and whether a title above them says Fahrenheit."""
    lines = _text(data).splitlines()
    if len(lines) > MAX_LINES:
        raise InputError(f"it has {len(lines):,} lines; the limit is {MAX_LINES:,}")
    probes = [line for line in lines if _ROW_OF_NUMBERS.search(line[:200])]
    if len(probes) < MIN_SIDE:
        raise InputError(NOT_A_TABLE)
    probe = probes[len(probes) // 2]
    separator = _separator(probe)
    rows, titles = _rows(lines, separator, _cells(probe, separator))
    if len(rows) < MIN_SIDE or len(rows[0]) < MIN_SIDE:
        raise InputError(NOT_A_TABLE)
    numbers = np.array(rows)
    numbers = numbers[:, int(_is_index(numbers[:, 0])) :]
    if separator == "," and _split_at_decimal_commas(numbers):
        raise InputError("commas separate both its values and their decimals; save it with ';'")
    return numbers, bool(_FAHRENHEIT.search("\n".join(titles)))


def _rows(
    lines: list[str], separator: str | None, typical: list[str]
) -> tuple[list[Numbers], list[str]]:
    """The one block of numbers, and the titles above it."""
    columns = _numeric_span(typical)
    width = len(typical[columns])
    rows: list[Numbers] = []
    titles: list[str] = []
    ended = unlabelled = False
    for number, line in enumerate(lines, 1):
        every_cell = _cells(line, separator)
        span = _numeric_span(every_cell)
        cells = every_cell[span]
        labelled = "".join(every_cell[: span.start]).strip().lower() not in _MISSING
        is_short = len(cells) < width / 2
        is_text = 2 * sum(map(_is_number, cells[:8])) <= len(cells[:8]) or (labelled and is_short)
        if not rows and (is_text or is_short or _is_index(_values(cells, number))):
            titles.append(line)
        elif is_text:
            ended |= labelled or bool(cells)
        elif ended or (labelled and unlabelled):
            raise InputError(f"more numbers start on line {number}; keep one frame in a file")
        else:
            if len(cells) < width and len(every_cell) == len(typical):
                cells = every_cell[columns]  # a pixel at its edge is missing
            if len(cells) != width:
                raise InputError(
                    f"line {number} has {len(cells)} values and others have {width}, "
                    "so it is cut short or damaged"
                )
            rows.append(_values(cells, number))
            unlabelled = not labelled
    return rows, titles


def _text(data: bytes) -> str:
    text = data.decode("utf-8-sig", errors="replace")
    for fancy, plain in _TYPOGRAPHY.items():
        text = text.replace(fancy, plain)
    return text


def _separator(line: str) -> str | None:
    """None stands for runs of spaces."""
    line = line.strip()[-200:]
    for separator in ";\t|":
        if line.count(separator) >= MIN_SIDE - 1:
            return separator
    return None if len(re.findall(r"\d +[-+]?\d", line)) >= MIN_SIDE - 2 else ","


def _cells(line: str, separator: str | None) -> list[str]:
    if separator and '"' in line:
        try:
            return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return []
    return line.split(separator)


def _is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()[:40])) or cell.strip().lower() == "nan"


def _numeric_span(cells: list[str]) -> slice:
    """A row less its label, such as "Frame 1", and the empty cells at either end."""
    start, end = 0, len(cells)
    while start < end and not _is_number(cells[start]):
        start += 1
    while start < end and not cells[end - 1].strip():
        end -= 1
    return slice(start, end)


def _values(cells: list[str], line_number: int) -> Numbers:
    try:
        return np.fromiter(map(float, cells), np.float64, len(cells))
    except ValueError:  # decimal commas, gaps, or damage
        return np.array([_value(cell.strip(), line_number) for cell in cells])


def _value(cell: str, line_number: int) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"line {line_number} has {cell[:20]!r} where a number belongs") from None


def _is_index(line: Numbers) -> bool:
    """Whether this is only the numbering of the rows or the columns."""
    return len(line) > 2 and line[1] in (0, 1, 2) and bool((line[2:] == line[1:-1] + 1).all())


def _split_at_decimal_commas(numbers: Numbers) -> bool:
    """21,53,21,48 read as four values: whole degrees alternate with their decimals."""
    if numbers.shape[1] % 2 or not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    degrees, decimals = numbers[:, ::2], numbers[:, 1::2]
    return bool(
        np.median(np.abs(np.diff(degrees))) <= 1 < np.median(np.abs(degrees - decimals)) / 4
    )
