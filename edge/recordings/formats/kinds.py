"""What a file holds, from its header alone."""

from __future__ import annotations

import contextlib
import re
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Literal, NamedTuple

from edge.core.errors import InputError
from edge.recordings.files import unreadable
from edge.recordings.formats import jpeg, pictures, temperature_tables
from edge.recordings.tables.columns import table_header

if TYPE_CHECKING:
    from PIL.Image import Exif

Kind = Literal["photo", "thermal", "flir"]

FALSE_COLOUR = (
    "a false-colour picture is no use for temperatures: save the camera's radiometric file or table"
)
MEASUREMENTS = (
    "it is a table of measurements, not a frame: to judge it, name it on the command line"
)
PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".ppm"}
TABLE_SUFFIXES = {".csv", ".tsv", ".txt", ".asc"}
RAW_SUFFIXES = {".raw", ".bin", ".y16", ".gray"}
ARRAY_SUFFIXES = {".pgm", ".npy", ".npz", *RAW_SUFFIXES}
CONVERTIBLE_SUFFIXES = {".heic", ".heif", ".avif", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".gif"}

_EXIF_FOLDER, _TAKEN, _DIGITISED, _CHANGED = 0x8769, 0x9003, 0x9004, 0x0132


class Header(NamedTuple):
    kind: Kind
    taken: datetime | None = None  # from EXIF


def read_header(path: Path, named_thermal: bool) -> Header:
    """Raises InputError with the reason why the file is no frame."""
    suffix = path.suffix.lower()
    if suffix in ARRAY_SUFFIXES:
        return Header("thermal")
    if suffix in CONVERTIBLE_SUFFIXES:
        raise InputError(f"{suffix} files cannot be read: save it as JPEG")
    if suffix not in PICTURE_SUFFIXES | TABLE_SUFFIXES:
        raise InputError("it is not a photo or a thermal frame")
    try:
        with path.open("rb") as stream:
            if not stream.peek(1):
                raise InputError("the file is empty")
            if suffix in PICTURE_SUFFIXES:
                return _picture_header(stream, named_thermal)
            if table_header(path):
                raise InputError(MEASUREMENTS)
            if named_thermal or temperature_tables.looks_like_table(stream.read(32_768)):
                return Header("thermal")
    except OSError as error:
        raise unreadable(error) from error
    raise InputError(temperature_tables.NOT_A_TABLE)


def _picture_header(stream: BinaryIO, named_thermal: bool) -> Header:
    if stream.read(3) == jpeg.MAGIC:
        header = jpeg.read_header(stream)
        if named_thermal and not header.radiometric:
            raise InputError(FALSE_COLOUR)
        return Header("flir" if header.radiometric else "photo", _taken(header.exif))
    with pictures.opened(stream) as picture:
        if named_thermal and picture.mode != "L" and not pictures.is_deep_grey(picture):
            raise InputError(FALSE_COLOUR)
        kind: Kind = "thermal" if named_thermal or pictures.is_deep_grey(picture) else "photo"
        # Asking a PNG for its EXIF would decode it, in case some follows the pixels.
        exif = picture.getexif() if picture.format == "TIFF" else picture.info.get("exif", b"")
        return Header(kind, _taken(exif))


def _taken(source: bytes | Exif) -> datetime | None:
    if not source:
        return None
    from PIL.Image import Exif

    with contextlib.suppress(Exception):  # broken EXIF, or an unset clock, costs only the date
        exif = source if isinstance(source, Exif) else Exif()
        if isinstance(source, bytes):
            exif.load(source)
        details = exif.get_ifd(_EXIF_FOLDER)
        stamp = details.get(_TAKEN) or details.get(_DIGITISED) or exif.get(_TAKEN) or exif[_CHANGED]
        year, month, day, hour, minute, second = map(int, re.findall(r"\d+", stamp)[:6])
        return datetime(year, month, day, hour, minute, second)
    return None
