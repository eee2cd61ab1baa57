"""The stored thumbnails, made ready for the page."""

import base64
import math
from collections.abc import Iterable

import cv2
import numpy as np

from edge.core.frames import Pixels
from edge.report.thumbnails import PHOTO_SIDE, ThermalCrop, to_jpeg
from edge.vision.masks import approximate_quantiles, resized
from edge.vision.overlay import false_colour, outlined

SMALL_SIDE = 96
WHITE = (255, 255, 255)

Scale = tuple[int, int]  # °C at the dark and bright ends


def photo_picture(jpeg: bytes, small: bool) -> str:
    if small:
        half = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)
        jpeg = _small_jpeg(resized(np.asarray(half), SMALL_SIDE, SMALL_SIDE))
    return _address(jpeg)


def thermal_picture(crop: ThermalCrop, scale: Scale | None, small: bool) -> str:
    """Raw counts have no place on the shared scale, so they use their own."""
    side = SMALL_SIDE if small else PHOTO_SIDE
    values = resized(crop.thermal.values, side, side)
    pixels = outlined(
        false_colour(values, scale if crop.thermal.celsius else None), crop.mask, WHITE
    )
    return _address(_small_jpeg(pixels) if small else to_jpeg(pixels, 60, most_bytes=6000))


def _small_jpeg(pixels: Pixels) -> bytes:
    return to_jpeg(pixels, 50, most_bytes=2400)


def _address(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def shared_scale(crops: Iterable[ThermalCrop]) -> Scale | None:
    """Whole degrees that hold nearly all of every frame, so that one colour is one temperature."""
    ranges = [
        approximate_quantiles(c.thermal.values, 0.01, 0.97) for c in crops if c.thermal.celsius
    ]
    if not ranges:
        return None
    lows, highs = np.transpose(ranges)
    low, high = math.floor(np.percentile(lows, 2)), math.ceil(np.percentile(highs, 90))
    return low, max(high, low + 2)


def scale_colours() -> list[str]:
    ramp = false_colour(np.linspace(0, 1, 9, dtype=np.float32)[np.newaxis], (0, 1))[0]
    return ["#" + bytes(bgr[::-1]).hex() for bgr in ramp]
