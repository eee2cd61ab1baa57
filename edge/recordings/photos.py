"""Decoding photos, upright and no larger than the work needs."""

import io
import threading
from pathlib import Path

import cv2
import numpy as np

from edge.errors import InputError
from edge.frames import Photo
from edge.recordings import jpeg, pictures
from edge.recordings.files import check_size, read_limited

MAX_FILE_MB = 200
MAX_JPEG_MEGAPIXELS = 250
MAX_OTHER_MEGAPIXELS = 65  # these, and progressive JPEGs, need memory for every pixel

_JPEG_FLAGS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
    1: cv2.IMREAD_COLOR,
}
_ORIENTATION = 0x0112
_one_full_size_picture = threading.Lock()


def read_photo(path: Path, long_side: int) -> Photo:
    return decode_photo(read_limited(path, MAX_FILE_MB), long_side)


def decode_photo(data: bytes, long_side: int) -> Photo:
    """Decode at the cheapest reduction whose long side is still at least `long_side`."""
    if data.startswith(jpeg.MAGIC):
        return _decode_jpeg(data, long_side)
    with _one_full_size_picture:
        return _decode_other(data, long_side)


def _reduction(size: tuple[int, int], long_side: int) -> int:
    return next((step for step in _JPEG_FLAGS if max(size) >= step * long_side), 1)


def _decode_jpeg(data: bytes, long_side: int) -> Photo:
    header = jpeg.read_header(io.BytesIO(data))
    width, height = header.width, header.height
    check_size(width, height, MAX_OTHER_MEGAPIXELS if header.progressive else MAX_JPEG_MEGAPIXELS)
    # The decoder would paint the missing rows grey and say nothing.
    if data.rfind(jpeg.END_OF_IMAGE, header.length) < 0:
        raise InputError(jpeg.CUT_SHORT)
    flags = _JPEG_FLAGS[_reduction((width, height), long_side)]
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise InputError(jpeg.CUT_SHORT)
    turned_by_exif = (pixels.shape[1] - pixels.shape[0]) * (width - height) < 0
    return Photo(np.asarray(pixels), (height, width) if turned_by_exif else (width, height))


def _decode_other(data: bytes, long_side: int) -> Photo:
    from PIL import ImageOps

    with pictures.opened(io.BytesIO(data)) as picture:
        check_size(*picture.size, MAX_OTHER_MEGAPIXELS)
        if pictures.is_deep_grey(picture):
            raise InputError("it holds one channel of measurements, not a photo")
        picture.load()  # which turns a TIFF upright
        if picture.format != "TIFF" and picture.getexif().get(_ORIENTATION, 1) != 1:
            picture = ImageOps.exif_transpose(picture) or picture
        width, height = picture.size
        step = _reduction(picture.size, long_side)
        # Premultiplied alpha puts a cut-out on black. Strips avoid a second full-size copy.
        pixels = np.empty((-(-height // step), -(-width // step), 3), np.uint8)
        for top in range(0, height, 256):
            strip = picture.crop((0, top, width, min(top + 256, height)))
            small = np.asarray(strip.convert("RGBA").convert("RGBa").reduce(step))
            pixels[top // step :][: len(small)] = small[..., 2::-1]
    return Photo(pixels, (width, height))
