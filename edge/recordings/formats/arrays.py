"""The numbers in binary thermal files, exactly as stored."""

import io
import math
import re
import zipfile
from typing import IO

import numpy as np

from edge.core.errors import InputError
from edge.recordings.files import check_size
from edge.recordings.formats import pictures
from edge.recordings.formats.pictures import CUT_SHORT
from edge.recordings.formats.units import Numbers

MAX_MEGAPIXELS = 6
SENSOR_SIZES = (
    (32, 24), (80, 60), (80, 62), (160, 120), (206, 156), (240, 180), (256, 192), (320, 240),
    (320, 256), (336, 256), (384, 288), (640, 480), (640, 512), (1024, 768), (1280, 1024),
)  # fmt: skip

_GAP = rb"(?:\s|#[^\n]*+\n)++"
_PGM = re.compile(rb"P([25])%s(\d{1,9})%s(\d{1,9})%s(\d{1,9})\s" % (_GAP, _GAP, _GAP))


def from_pgm(data: bytes) -> Numbers:
    """Picture libraries rescale a PGM by its stated maximum, which destroys measurements."""
    header = _PGM.match(data)
    if not header:
        raise InputError(CUT_SHORT)
    form, width, height, maximum = map(int, header.groups())
    check_size(width, height, MAX_MEGAPIXELS)
    body = data[header.end() :]
    try:
        if form == 2:
            words = body.split(maxsplit=width * height)
            return np.array([int(word) for word in words], np.uint16).reshape(height, width)
        stored = np.frombuffer(body, ">u2" if maximum > 255 else "u1", width * height)
        return stored.astype(stored.dtype.newbyteorder("=")).reshape(height, width)
    except (ValueError, OverflowError) as error:
        raise InputError(CUT_SHORT) from error


def from_picture(data: bytes) -> Numbers:
    with pictures.opened(io.BytesIO(data)) as picture:
        check_size(*picture.size, MAX_MEGAPIXELS)
        numbers = np.asarray(picture)
    return numbers.astype(numbers.dtype.newbyteorder("="), copy=False)


def from_npy(data: bytes) -> Numbers:
    try:
        return _read_npy(io.BytesIO(data))
    except InputError:
        raise
    except Exception as error:  # numpy's header parser raises nearly anything
        raise InputError(CUT_SHORT) from error


def from_npz(data: bytes) -> Numbers:
    """The archive's only frame. It may hold other arrays, such as a time stamp or a mask."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            frames = []
            for name in archive.namelist()[:100]:
                with archive.open(name) as member:
                    shape, dtype = _npy_header(member)
                if sum(side > 1 for side in shape) == 2 and dtype.kind in "iuf" and dtype != "u1":
                    frames.append(name)
            if len(frames) != 1:
                raise InputError(f"it holds {len(frames)} thermal frames; save one per file")
            with archive.open(frames[0]) as member:
                return _read_npy(member)
    except InputError:
        raise
    except Exception as error:  # so do zipfile and zlib
        raise InputError(CUT_SHORT) from error


def _npy_header(stream: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[np.generic]]:
    npy = np.lib.format
    first_version = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
        stream
    )
    return shape, dtype


def _read_npy(stream: IO[bytes]) -> Numbers:
    shape, dtype = _npy_header(stream)
    if dtype.kind not in "iuf":
        raise InputError("its array does not hold numbers")
    check_size(math.prod(shape[1:]), math.prod(shape[:1]), MAX_MEGAPIXELS)
    stream.seek(0)
    numbers: Numbers = np.lib.format.read_array(stream, allow_pickle=False)
    return numbers.astype(dtype.newbyteorder("="), copy=False).squeeze()


def from_raw(data: bytes, name: str) -> Numbers:
    """Bare 16-bit words. The size is in the name, such as 160x120, or is a known sensor's."""
    named = [(int(w), int(h)) for w, h in re.findall(r"(\d{1,5})x(\d{1,5})", name)]
    for width, height in named or SENSOR_SIZES:
        if 2 * width * height == len(data):
            check_size(width, height, MAX_MEGAPIXELS)
            words = np.frombuffer(data, "<u2").reshape(height, width)
            return min(words, words.byteswap(), key=_roughness)
    raise InputError(
        f"its {len(data)} bytes are no known 16-bit frame; put its size in its name, as in 160x120"
    )


def _roughness(words: Numbers) -> float:
    """In the wrong byte order, neighbours differ by thousands."""
    return float(np.abs(np.diff(words.view(np.int16)).astype(np.float32)).sum())
