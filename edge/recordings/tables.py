"""Temperature tables: one row of pixels on each line, as cameras and spreadsheets save them."""

import csv
import re

import numpy as np

from edge.errors import InputError
from edge.recordings.units import Numbers

MIN_SIDE = 4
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
    probes = [line for line in lines if _ROW_OF_NUMBERS.search(line[:200])]
    if len(probes) < MIN_SIDE:
        raise InputError("it is not a table of temperatures in UTF-8 text, one image row per line")
    probe = probes[len(probes) // 2]
    separator = _separator(probe)
    width = len(_pixels(_cells(probe, separator)))
    rows: list[Numbers] = []
    titles: list[str] = []
    for number, line in enumerate(lines, 1):
        cells = _cells(line, separator)
        pixels = _pixels(cells)
        if 2 * sum(map(_is_number, pixels[:8])) <= min(width, 8):
            titles += [] if rows else [line]
        elif not rows and len(pixels) < width / 2:
            titles.append(line)
        elif len(pixels) != width:
            raise InputError(
                f"line {number} has {len(pixels)} values and others have {width}: "
                "the file is cut short or damaged"
            )
        elif rows and cells[0].strip()[-1:] == "2" and not _is_number(cells[0]) and _once(lines):
            raise InputError(f"a second frame starts on line {number}; save one frame per file")
        else:
            rows.append(_values(pixels, number))
    if min(len(rows), width) < MIN_SIDE:
        raise InputError("it is not a table of temperatures, one image row per line")
    numbers = _without_numbering(np.array(rows))
    if separator == "," and _split_at_decimal_commas(numbers):
        raise InputError("commas separate both its values and their decimals; save it with ';'")
    return numbers, bool(_FAHRENHEIT.search("\n".join(titles)))


def _once(lines: list[str]) -> bool:
    """Whether most rows have no label, so that a label marks the start of a frame."""
    return 2 * sum(line[:1] in ",;\t" for line in lines) > len(lines)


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


def _pixels(cells: list[str]) -> list[str]:
    """A row less its label ("Frame 1") and the empty cells at either end."""
    start, end = 0, len(cells)
    while start < end and not _is_number(cells[start]):
        start += 1
    while start < end and not cells[end - 1].strip():
        end -= 1
    return cells[start:end]


def _values(cells: list[str], line_number: int) -> Numbers:
    try:
        return np.array(cells, np.float64)
    except ValueError:
        return np.array([_value(cell.strip(), line_number) for cell in cells])


def _value(cell: str, line_number: int) -> float:
    if cell.lower() in _MISSING:
        return np.nan
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        raise InputError(f"line {line_number} has {cell[:20]!r} where a number belongs") from None


def _without_numbering(numbers: Numbers) -> Numbers:
    """Drop a top row and a first column that only count 0, 1, 2 or 1, 2, 3."""

    def counts_up(line: Numbers) -> bool:
        return line[1] in (0, 1, 2) and bool((line[2:] == line[1:-1] + 1).all())

    return numbers[int(counts_up(numbers[0])) :, int(counts_up(numbers[:, 0])) :]


def _split_at_decimal_commas(numbers: Numbers) -> bool:
    """21,53,21,48 read as four values: whole degrees alternate with their decimals."""
    if numbers.shape[1] % 2 or not np.isfinite(numbers).all() or (numbers % 1).any():
        return False
    degrees, decimals = numbers[:, ::2], numbers[:, 1::2]
    return bool(
        np.median(np.abs(np.diff(degrees))) <= 1 < np.median(np.abs(degrees - decimals)) / 4
    )
