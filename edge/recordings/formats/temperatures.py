"""Reading a thermal frame from any file that holds one."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Photo, Thermal
from edge.recordings.files import read_limited
from edge.recordings.formats import arrays, flir, jpeg, temperature_tables, thermal_png, units
from edge.recordings.formats.kinds import FALSE_COLOUR, RAW_SUFFIXES, TABLE_SUFFIXES
from edge.recordings.formats.pictures import PNG_MAGIC
from edge.recordings.formats.units import Numbers, Unit

MAX_FILE_MB = 30


class ThermalFile(NamedTuple):
    thermal: Thermal
    unit: Unit
    photo: Photo | None  # inside a FLIR JPEG; reduced towards `photo_side`


class _Content(NamedTuple):
    numbers: Numbers
    unit: Unit | None = None  # where the file itself says
    photo: Photo | None = None


def read_thermal(path: Path, unit_text: str | None = None, photo_side: int = 1) -> ThermalFile:
    """A unit that the file states wins over `unit_text`, which wins over the common units."""
    numbers, unit, photo = _content(read_limited(path, MAX_FILE_MB), path, photo_side)
    if numbers.ndim != 2 or min(numbers.shape) < 2:
        raise InputError(FALSE_COLOUR if numbers.dtype == np.uint8 else "it is not a single frame")
    numbers = units.with_gaps_filled(numbers)
    if unit is None and unit_text:
        unit = units.parse_unit(unit_text)
        units.check_unit(numbers, unit)
    elif unit is None and numbers.dtype in (np.uint8, np.bool_):
        raise InputError(
            f"its 8-bit shades are not temperatures; if they have a unit, {units.REMEDY}"
        )
    elif unit is None:
        in_our_layout = path.name.endswith("_thermal.png")
        unit = units.find_unit(numbers, units.CENTI_CELSIUS if in_our_layout else None)
    return ThermalFile(units.to_thermal(numbers, unit), unit, photo)


def _content(data: bytes, path: Path, photo_side: int) -> _Content:
    suffix = path.suffix.lower()
    if suffix in RAW_SUFFIXES:
        return _Content(arrays.from_raw(data, path.stem))
    if suffix in TABLE_SUFFIXES:
        numbers, fahrenheit = temperature_tables.parse_table(data)
        return _Content(numbers, units.parse_unit("fahrenheit") if fahrenheit else None)
    if data.startswith(PNG_MAGIC):
        return _Content(*thermal_png.decode(data))
    if data.startswith(jpeg.MAGIC):
        if not jpeg.read_header(io.BytesIO(data)).radiometric:
            raise InputError(FALSE_COLOUR)
        celsius, photo = flir.unpack(data, photo_side)
        return _Content(celsius, units.CELSIUS, photo)
    readers = {".pgm": arrays.from_pgm, ".npy": arrays.from_npy, ".npz": arrays.from_npz}
    return _Content(readers.get(suffix, arrays.from_picture)(data))
