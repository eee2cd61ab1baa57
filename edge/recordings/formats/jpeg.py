"""A JPEG's header, read without decoding a pixel."""

import struct
from typing import BinaryIO, NamedTuple

from edge.core.errors import InputError

MAGIC = b"\xff\xd8\xff"
END_OF_IMAGE = b"\xff\xd9"
CUT_SHORT = "it is cut short or damaged"

_PROGRESSIVE_FRAME, _START_OF_SCAN, _APP1, _FILL = 0xC2, 0xDA, 0xE1, 0xFF
_START_OF_FRAME = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_SEGMENTS = 10_000


class JpegHeader(NamedTuple):
    width: int
    height: int
    progressive: bool
    exif: bytes
    radiometric: bool  # FLIR's temperatures are inside
    length: int  # where the pixels start


def read_header(stream: BinaryIO) -> JpegHeader:
    width = height = 0
    progressive = radiometric = False
    exif, position = b"", 2
    for _ in range(_MAX_SEGMENTS):
        stream.seek(position)
        segment = stream.read(9)
        if len(segment) < 9:
            break
        lead, marker, length = struct.unpack_from(">BBH", segment)
        if lead != _FILL or marker == _FILL:  # padding, which decoders pass over too
            position += 1
            continue
        if marker == _START_OF_SCAN and width and height:
            return JpegHeader(width, height, progressive, exif, radiometric, position)
        if marker in _START_OF_FRAME:
            height, width = struct.unpack_from(">HH", segment, 5)
            progressive = marker == _PROGRESSIVE_FRAME
        elif marker == _APP1 and segment.endswith(b"FLIR\0"):
            radiometric = True
        elif marker == _APP1 and segment.endswith(b"Exif\0"):
            exif = segment[4:] + stream.read(max(length - 7, 0))
        position += 2 + length
    raise InputError(CUT_SHORT)
