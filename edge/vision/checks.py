"""Whether a frame can give evidence at all. Each check returns the reason why not, or None."""

import zlib
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats, Mask, Pixels, Thermal
from edge.vision.masks import approximate_median, approximate_quantiles, shrunk

PHOTO_SIDE = 160  # blur is judged at one size, whatever the camera
THERMAL_SIDE = 96
SMALLEST_SIDE = 16
DARKEST = 48  # of 255, for the brightest part of a photo
CLIPPED = 250
HAZIEST = 0.45  # the darkest part of a photo against its brightest
SOFTEST_PHOTO = 0.25
SOFTEST_THERMAL = 0.2
LEAST_RANGE_C = 0.5
POSSIBLE_C = (-40.0, 80.0)

BLOWN_OUT = "the photo is blown out"


def digest(frame: NDArray[Any]) -> str:
    """Equal for a repeated frame; a live camera's noise makes it differ."""
    # Two checksums, as a season's frames would collide in 32 bits.
    rows = np.ascontiguousarray(frame[::3]).data
    return f"{zlib.crc32(rows):08x}{zlib.adler32(rows):08x}"


def photo_problem(pixels: Pixels) -> str | None:
    small = shrunk(pixels, PHOTO_SIDE)
    if min(small.shape[:2]) < SMALLEST_SIDE:
        return "the photo is too small"
    blue, green, red = cv2.split(small)
    # By channel, so that a pale leaf on white and a bench under red lamps both have contrast.
    darkest = _extreme(cv2.min(cv2.min(blue, green), red), 0.001)
    brightest = _extreme(cv2.max(cv2.max(blue, green), red), 0.998)
    grey = cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    if brightest < DARKEST:
        return "the photo is too dark"
    if darkest > HAZIEST * brightest:
        return (
            BLOWN_OUT
            if approximate_median(grey) >= CLIPPED
            else "the photo is fogged, or shows nothing"
        )
    return "the photo is blurred" if sharpness(grey) < SOFTEST_PHOTO else None


def is_blown_out(pixels: Pixels, leaves: Mask | None) -> bool:
    """A white background is no fault. White leaves are, and so is white where no leaf is found."""
    green = pixels[::2, ::2, 1]
    looked_at = green if leaves is None else green[leaves[::2, ::2]]
    return bool(np.count_nonzero(looked_at >= CLIPPED) > 0.4 * looked_at.size)


def thermal_problem(thermal: Thermal) -> str | None:
    values = thermal.values
    reduced = shrunk(values, THERMAL_SIDE)
    if min(reduced.shape) < SMALLEST_SIDE:
        return "the thermal frame is too small"
    if not np.isfinite(values).all():
        return "the thermal frame has gaps"
    low, typical, high = approximate_quantiles(values, 0.005, 0.5, 0.995)
    if low == high:
        return "the thermal frame is blank"
    if thermal.celsius and not POSSIBLE_C[0] < typical < POSSIBLE_C[1]:
        return f"the thermal frame reads {typical:.0f} °C, which no bench is"
    small = cv2.medianBlur(reduced, 3)  # without dead pixels
    low, high = _extreme(small, 0.002), _extreme(small, 0.998)
    if thermal.celsius and high - low < LEAST_RANGE_C:
        return "the thermal frame is flat, as through a fogged or covered lens"
    if high - low < 4 * noise(values):
        return "the thermal frame shows only noise"
    # A coarse sensor is soft at its best.
    if sharpness(reduced) < SOFTEST_THERMAL * (0.85 if reduced is values else 1):
        return "the thermal frame is blurred or fogged"
    return None


def noise(values: Floats) -> float:
    """One pixel's standard deviation, from the differences between neighbours."""
    rows = values[:: values.shape[0] // 32 + 1]
    return approximate_median(np.abs(np.diff(rows))) / 0.954


def sharpness(picture: NDArray[Any]) -> float:
    """The steepest steps over 1 pixel against those over 8, in the worst of two directions.

    1 is a perfect edge. It falls as blur or shake widens the edges, whatever their contrast.
    """

    def steepest(first: NDArray[Any], second: NDArray[Any]) -> float:
        return _extreme(cv2.absdiff(first, second), 0.998)

    across, down = picture[::2], picture[:, ::2]
    return min(
        steepest(across[:, 1:], across[:, :-1])
        / max(steepest(across[:, 8:], across[:, :-8]), 1e-6),
        steepest(down[1:], down[:-1]) / max(steepest(down[8:], down[:-8]), 1e-6),
    )


def _extreme(picture: NDArray[Any], share: float) -> float:
    """A quantile of every pixel, as a sample would miss a small plant."""
    if picture.dtype == np.uint8:
        counts = cv2.calcHist([picture], [0], None, [256], [0, 256]).cumsum()
        return float(np.searchsorted(counts, share * picture.size))
    rank = int(share * picture.size)
    return float(np.partition(picture.ravel(), rank)[rank])
