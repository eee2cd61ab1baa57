"""The stored thumbnails, made ready for the page."""

import base64
import math
from collections.abc import Iterable

import cv2
import numpy as np

from edge.report.thumbnails import ThermalCrop, to_jpeg
from edge.vision.masks import quantiles
from edge.vision.overlay import false_colour, outlined

Scale = tuple[int, int]  # °C at the dark and bright ends


def address(jpeg: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(jpeg).decode()


def small_photo(jpeg: bytes) -> str:
    half = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_REDUCED_COLOR_2)
    return address(to_jpeg(np.asarray(half), quality=50))


def thermal_picture(crop: ThermalCrop, scale: Scale | None, side: int) -> str:
    """Raw counts have no place on the shared scale, so they use their own."""
    values = np.asarray(cv2.resize(crop.thermal.values, (side, side)), np.float32)
    pixels = false_colour(values, scale if crop.thermal.celsius else None)
    return address(to_jpeg(outlined(pixels, crop.mask, (255, 255, 255)), quality=60))


def shared_scale(crops: Iterable[ThermalCrop]) -> Scale | None:
    """Whole degrees that hold nearly all of every frame, so that one colour is one temperature."""
    ranges = [quantiles(c.thermal.values, 0.01, 0.97) for c in crops if c.thermal.celsius]
    if not ranges:
        return None
    lows, highs = np.transpose(ranges)
    low, high = math.floor(np.percentile(lows, 2)), math.ceil(np.percentile(highs, 90))
    return low, max(high, low + 2)


def scale_colours() -> list[str]:
    ramp = false_colour(np.linspace(0, 1, 9, dtype=np.float32)[np.newaxis], (0, 1))[0]
    return ["#" + bytes(bgr[::-1]).hex() for bgr in ramp]
