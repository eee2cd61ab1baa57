"""Whether a frame can give evidence at all. Each check returns the reason why not, or None."""

import zlib
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Pixels, Thermal
from edge.vision.masks import quantiles, shrunk


def digest(frame: NDArray[Any]) -> str:
    """Equal for a repeated frame; a live camera's noise makes it differ."""
    return f"{zlib.crc32(np.ascontiguousarray(frame).data):08x}"


def photo_problem(pixels: Pixels) -> str | None:
    low, high = quantiles(cv2.cvtColor(shrunk(pixels, 256), cv2.COLOR_BGR2GRAY), 0.01, 0.99)
    if high < 30:
        return "the photo is too dark"
    return "the photo is blown out" if low > 225 else None


def thermal_problem(thermal: Thermal) -> str | None:
    if thermal.values.min() == thermal.values.max():
        return "the thermal frame is blank"
    return None
