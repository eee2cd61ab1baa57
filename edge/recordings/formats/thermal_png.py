"""The archive's thermal frames: 16-bit PNGs that say inside which unit they hold."""

import struct
import zlib

import cv2
import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Thermal
from edge.recordings.formats.jpeg import CUT_SHORT
from edge.recordings.formats.units import CENTI_CELSIUS, COUNTS, Numbers, Unit

_HEADER_END = 33  # the signature and the IHDR chunk
_MARK = b"tEXtedge-capture\0"
_MARKS = {b"1 centi-celsius": CENTI_CELSIUS, b"1 counts": COUNTS}  # the version, then the unit
_END = b"IEND\xae\x42\x60\x82"


def encode_thermal(thermal: Thermal) -> bytes:
    unit = CENTI_CELSIUS if thermal.celsius else COUNTS
    if thermal.celsius:
        words = np.rint(thermal.values * 100).clip(-32768, 32767).astype(np.int16).view(np.uint16)
    else:
        words = np.rint(thermal.values).clip(0, 65535).astype(np.uint16)
    png = cv2.imencode(".png", words)[1].tobytes()
    chunk = _MARK + next(mark for mark in _MARKS if _MARKS[mark] == unit)
    framed = struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return png[:_HEADER_END] + framed + png[_HEADER_END:]


def marked_unit(data: bytes) -> Unit | None:
    if not data.startswith(_MARK, _HEADER_END + 4):
        return None
    length = int.from_bytes(data[_HEADER_END : _HEADER_END + 4])
    mark = data[_HEADER_END + 4 + len(_MARK) : _HEADER_END + 8 + length]
    if mark not in _MARKS:
        raise InputError("a newer edge-capture wrote it; upgrade to read it")
    return _MARKS[mark]


def size(data: bytes) -> tuple[int, int]:
    return int.from_bytes(data[16:20]), int.from_bytes(data[20:24])


def decode(data: bytes) -> Numbers:
    whole = data.rfind(_END) >= 0  # asked first, or libpng complains on standard error
    words = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED) if whole else None
    if words is None:
        raise InputError(CUT_SHORT)
    return words
