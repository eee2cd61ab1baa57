"""A JPEG's header, read without decoding a pixel."""

from typing import BinaryIO, NamedTuple, cast

from edge.core.errors import InputError
from edge.recordings.formats.pictures import CUT_SHORT

MAGIC = b"\xff\xd8\xff"
END_OF_IMAGE = b"\xff\xd9"
_MAX_READS = 40_000


class JpegHeader(NamedTuple):
    size: tuple[int, int]
    progressive: bool
    exif: bytes
    radiometric: bool  # FLIR's temperatures are inside
    length: int  # where the pixels start


class _LimitedReads:
    """Pillow skips junk a byte at a time, which takes minutes in a large file of zeros."""

    def __init__(self, stream: BinaryIO) -> None:
        self.stream, self.tell, self.reads = stream, stream.tell, 0

    def read(self, size: int) -> bytes:
        self.reads += 1
        return self.stream.read(size) if self.reads < _MAX_READS else b""


def read_header(stream: BinaryIO) -> JpegHeader:
    from PIL.JpegImagePlugin import JpegImageFile

    stream.seek(0)
    try:
        # Not Image.open, which refuses a 200-megapixel photo that is only ever decoded reduced.
        picture = JpegImageFile(cast(BinaryIO, _LimitedReads(stream)))
    except Exception as error:  # a damaged file raises nearly anything
        raise InputError(CUT_SHORT) from error
    flir = any(name == "APP1" and data.startswith(b"FLIR\0") for name, data in picture.applist)
    info = picture.info
    return JpegHeader(
        picture.size, "progressive" in info, info.get("exif", b""), flir, stream.tell()
    )
