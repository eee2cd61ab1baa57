"""The archive's thermal frames: 16-bit PNGs with their unit in a text chunk."""

import io
import zlib

import cv2
import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Thermal
from edge.recordings.files import TOO_NEW, check_size
from edge.recordings.formats import pictures
from edge.recordings.formats.arrays import MAX_MEGAPIXELS
from edge.recordings.formats.units import CENTI_CELSIUS, COUNTS, Numbers, Unit

_KEY = "edge-capture"
_UNITS = {"1 centi-celsius": CENTI_CELSIUS, "1 counts": COUNTS}  # the version, then the unit


def quantised(thermal: Thermal) -> Numbers:
    if thermal.celsius:
        return np.rint(thermal.values * 100).clip(-32768, 32767).astype(np.int16).view(np.uint16)
    return np.rint(thermal.values).clip(0, 65535).astype(np.uint16)


def encode_thermal(thermal: Thermal) -> bytes:
    from PIL import Image, PngImagePlugin

    text, png = PngImagePlugin.PngInfo(), io.BytesIO()
    text.add_text(_KEY, "1 centi-celsius" if thermal.celsius else "1 counts")
    Image.fromarray(quantised(thermal)).save(png, "PNG", pnginfo=text, compress_type=zlib.Z_RLE)
    return png.getvalue()


def decode(data: bytes) -> tuple[Numbers, Unit | None]:
    """The stored numbers, and the unit if the file states it."""
    with pictures.opened(io.BytesIO(data)) as picture:
        check_size(*picture.size, MAX_MEGAPIXELS)
        stated = picture.info.get(_KEY)
        picture.verify()  # first, or libpng complains on standard error
    if stated is not None and stated not in _UNITS:
        raise InputError(TOO_NEW)
    # Pillow would give a palette's indices as if they were measurements.
    words = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if words is None:
        raise InputError(pictures.CUT_SHORT)
    return words, _UNITS.get(stated or "")
