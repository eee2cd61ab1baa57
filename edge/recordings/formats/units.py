"""Turning a thermal file's numbers into degrees, or refusing to."""

import functools
import math
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.core.frames import Thermal

LIKELY_MEDIAN_C = (-20, 60)  # a unit is taken unasked only inside this
POSSIBLE_MEDIAN_C = (-60, 150)  # and outside this, even a named unit is wrong
MAX_MISSING_SHARE = 0.05
REMEDY = "name it with --thermal-unit, such as kelvin, 0.04K or counts"

Numbers = NDArray[Any]


class Unit(NamedTuple):
    name: str
    coefficients: tuple[float, ...]  # of °C as a polynomial, constant first; none for counts

    def celsius(self, numbers: Numbers) -> NDArray[np.float32]:
        if self.coefficients == (0, 0.01) and numbers.dtype == np.uint16:
            numbers = numbers.view(np.int16)  # below zero is two's complement
        linear = len(self.coefficients) == 2
        values: Numbers = numbers.astype(np.float32 if linear else np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            result = values * self.coefficients[-1]
            for coefficient in self.coefficients[-2:0:-1]:
                result += coefficient
                result *= values
            result += self.coefficients[0]
            return result.astype(np.float32, copy=False)


_SCALES = {"c": (1.0, 0.0), "k": (1.0, -273.15), "f": (5 / 9, -160 / 9)}  # to °C: slope, offset
_PREFIXES = {None: 1.0, "deci": 0.1, "centi": 0.01, "milli": 0.001}
_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SCALE = r"(?:°|deg)?(?P<scale>celsius|kelvin|fahrenheit|[ckf])"
_NAMED = re.compile(
    rf"(?:(?P<step>{_NUMBER})\*?|(?P<prefix>deci|centi|milli)[-_]?)?{_SCALE}(?:/(?P<per>{_NUMBER}))?"
)
_FORMULA = re.compile(rf"{_SCALE}=(?P<terms>.+)")
_TERM = re.compile(
    rf"(?P<sign>[-+])(?=[\d.x])(?P<factor>{_NUMBER})?"
    rf"(?P<x>\*?x(?:(?:\^|\*\*)(?P<power>[1-4]))?(?:/(?P<per>{_NUMBER}))?)?"
)
_TYPOGRAPHY = str.maketrans({"\N{MINUS SIGN}": "-", "²": "^2", "³": "^3", " ": None})


@functools.lru_cache(maxsize=16)
def parse_unit(text: str) -> Unit:
    plain = text.lower().translate(_TYPOGRAPHY)
    if plain in ("counts", "raw"):
        return Unit("counts", ())
    polynomial: list[float] = []
    if match := _NAMED.fullmatch(plain):
        step = float(match["step"] or _PREFIXES[match["prefix"]])
        polynomial = [0.0, _divided(step, match["per"])]
    elif match := _FORMULA.fullmatch(plain):
        polynomial = _polynomial(match["terms"])
    if not match or not any(polynomial[1:]) or not all(map(math.isfinite, polynomial)):
        raise InputError(
            f"{text[:80]!r} is not a thermal unit. Give --thermal-unit a name (celsius, kelvin, "
            "fahrenheit, centi-celsius, centi-kelvin, counts), the size of one step (0.04K, K/64) "
            "or a formula in x ('C = 0.03x - 218')"
        )
    slope, offset = _SCALES[match["scale"][0]]
    return Unit(text, (polynomial[0] * slope + offset, *(c * slope for c in polynomial[1:])))


def _divided(value: float, divisor: str | None) -> float:
    return value / (float(divisor or 1) or math.nan)


def _polynomial(terms: str) -> list[float]:
    """Coefficients from the constant up, or none if this is no sum of powers of x."""
    terms = terms if terms[0] in "+-" else f"+{terms}"
    if _TERM.sub("", terms):
        return []
    by_power: dict[int, float] = {}
    for term in _TERM.finditer(terms):
        power = int(term["power"] or 1) if term["x"] else 0
        factor = _divided(float(term["sign"] + (term["factor"] or "1")), term["per"])
        by_power[power] = by_power.get(power, 0.0) + factor
    return [by_power.get(power, 0.0) for power in range(max(by_power) + 1)]


CELSIUS = parse_unit("celsius")
CENTI_CELSIUS = parse_unit("centi-celsius")
CENTI_KELVIN = parse_unit("centi-kelvin")
COUNTS = parse_unit("counts")


def to_thermal(numbers: Numbers, unit: Unit) -> Thermal:
    if not unit.coefficients:
        return Thermal(numbers.astype(np.float32), celsius=False)
    return Thermal(unit.celsius(numbers))


def check_unit(numbers: Numbers, unit: Unit) -> None:
    if unit.coefficients:
        median = _median(unit.celsius(_sample(numbers)))
        if not POSSIBLE_MEDIAN_C[0] <= median <= POSSIBLE_MEDIAN_C[1]:
            too = "cold" if median < 0 else "hot"
            raise InputError(f"read as {unit.name!r} it is far too {too}; check --thermal-unit")


def find_unit(numbers: Numbers, expected: Unit | None = None) -> Unit:
    """The common unit that makes this frame a likely scene. `expected` is tried first."""
    sample = _sample(numbers)
    median = _median(sample)
    low, high = np.percentile(sample, [1, 99])
    if (sample != np.rint(sample)).any():
        # With fractions, 298.15 is kelvin and 77.5 Fahrenheit; neither is 100 x °C.
        candidates = [CELSIUS, CENTI_KELVIN, *([CENTI_CELSIUS] if median > 1000 else [])]
    elif high - low < 60 and abs(median) < 350:
        candidates = [CELSIUS]  # whole degrees of some scale: as hundredths, the scene is too even
    else:
        candidates = [CENTI_KELVIN, CENTI_CELSIUS]
    for unit in filter(None, (expected, *candidates)):
        celsius = unit.celsius(sample)
        # Bytes in the wrong order can have any median, but neighbours then differ wildly.
        is_a_picture = _median(np.abs(np.diff(celsius))) < 15
        if LIKELY_MEDIAN_C[0] <= _median(celsius) <= LIKELY_MEDIAN_C[1] and is_a_picture:
            return unit
    raise InputError(f"its unit is not known; {REMEDY}")


def with_gaps_filled(numbers: Numbers) -> Numbers:
    """A few dead pixels take the frame's median. Many would make it an invention."""
    if numbers.dtype.kind != "f":
        return numbers
    present = np.abs(numbers) < np.float64(1e30)  # beyond that is the no-data mark of GIS tools
    if present.all():
        return numbers
    if present.mean() < 1 - MAX_MISSING_SHARE:
        raise InputError(f"{1 - present.mean():.0%} of its pixels have no value")
    return np.where(present, numbers, _median(numbers[present]))


def _sample(numbers: Numbers) -> Numbers:
    """A few thousand pixels, evenly spread. Odd steps do not lock on to a stripe."""
    rows, columns = numbers.shape
    return numbers[:: (rows // 48) | 1, :: (columns // 64) | 1]


def _median(values: Numbers) -> float:
    middle = values.size // 2
    return float(np.partition(values, middle, axis=None)[middle])
