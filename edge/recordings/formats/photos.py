"""Decoding photos, upright and no larger than the work needs."""

import contextlib
import io
import threading
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Photo, Pixels
from edge.recordings.files import MEGABYTE, check_size, open_limited
from edge.recordings.formats import jpeg, pictures
from edge.vision.masks import halved, shrunk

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
_SPARE_SIDE = 1600  # pixels that were not asked for are kept up to this long side
_LARGE_BYTES = 16 * MEGABYTE

one_large_picture = threading.Lock()  # held by any work that takes more than _LARGE_BYTES


def read_photo(path: Path, long_side: int) -> Photo:
    with open_limited(path, MAX_FILE_MB) as stream:
        return _decode(stream, long_side)


def decode_photo(data: bytes, long_side: int) -> Photo:
    return _decode(io.BytesIO(data), long_side)


def reduced(pixels: Pixels, long_side: int) -> Pixels:
    """Not much larger than `long_side`, for a picture that its decoder could not reduce enough."""
    pixels = halved(pixels, long_side)
    return shrunk(pixels, long_side) if max(pixels.shape) > _SPARE_SIDE else pixels


def _decode(stream: BinaryIO, long_side: int) -> Photo:
    if stream.read(len(jpeg.MAGIC)) == jpeg.MAGIC:
        return _decode_jpeg(stream, long_side)
    with one_large_picture:
        return _decode_other(stream, long_side)


def _reduction(size: tuple[int, int], long_side: int) -> int:
    return next((step for step in _JPEG_FLAGS if max(size) >= step * long_side), 1)


def _decode_jpeg(stream: BinaryIO, long_side: int) -> Photo:
    header = jpeg.read_header(stream)
    width, height = header.size
    check_size(width, height, MAX_OTHER_MEGAPIXELS if header.progressive else MAX_JPEG_MEGAPIXELS)
    step = _reduction((width, height), long_side)
    held_pixels = width * height // (1 if header.progressive else step**2)
    length = stream.seek(0, io.SEEK_END)
    is_large = length + 3 * held_pixels > _LARGE_BYTES
    with one_large_picture if is_large else contextlib.nullcontext():
        stream.seek(0)
        data = stream.read(length)
        # The decoder would paint the missing rows grey and say nothing.
        whole = data.rfind(jpeg.END_OF_IMAGE, header.length) >= 0
        pixels = cv2.imdecode(np.frombuffer(data, np.uint8), _JPEG_FLAGS[step]) if whole else None
        if pixels is None:
            raise InputError(pictures.CUT_SHORT)
        turned_by_exif = (pixels.shape[1] - pixels.shape[0]) * (width - height) < 0
        size = (height, width) if turned_by_exif else (width, height)
        return Photo(reduced(np.asarray(pixels), long_side), size)


def _decode_other(stream: BinaryIO, long_side: int) -> Photo:
    from PIL import ImageOps

    with pictures.opened(stream) as picture:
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
        for top in range(0, height, 32):
            strip = picture.crop((0, top, width, min(top + 32, height)))
            if strip.mode != "RGB" or "transparency" in strip.info:
                strip = strip.convert("RGBA").convert("RGBa")
            small = np.asarray(strip.reduce(step))
            pixels[top // step :][: len(small)] = small[..., 2::-1]
    return Photo(reduced(pixels, long_side), (width, height))
