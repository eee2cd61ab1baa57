"""Pictures for people: outlines, false colour and thumbnails."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats, Mask, Pixels, PlantFrames
from edge.vision.masks import (
    JUDGED,
    OTHER,
    approximate_quantiles,
    as_bytes,
    bounds,
    fitted,
    resized,
)

Bgr = tuple[int, int, int]
YELLOW: Bgr = (0, 230, 255)
CYAN: Bgr = (255, 255, 0)


def outlined(pixels: Pixels, mask: Mask, colour: Bgr = YELLOW, thickness: int = 1) -> Pixels:
    """A copy with the mask's outline drawn on it. A mask of another size is stretched to fit."""
    inside = as_bytes(fitted(mask, pixels.shape))
    contours, _ = cv2.findContours(inside, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    drawn = pixels.copy()
    cv2.drawContours(drawn, contours, -1, colour, thickness, cv2.LINE_AA)
    return drawn


def labels_at(labels: NDArray[np.uint8], size: tuple[int, int]) -> NDArray[np.uint8]:
    """The picture of labels at another width and height, with smooth edges."""

    def stretched(mask: Mask, label: int) -> NDArray[Any]:
        large = cv2.resize(as_bytes(mask) * np.uint8(255), size, interpolation=cv2.INTER_CUBIC)
        return cv2.threshold(large, 127, label, cv2.THRESH_BINARY, dst=large)[1]

    enlarged = stretched(labels > 0, OTHER)
    np.maximum(enlarged, stretched(labels == JUDGED, JUDGED), out=enlarged)
    return enlarged


def false_colour(values: Floats, scale: tuple[float, float] | None = None) -> Pixels:
    """Dark at the scale's low end, bright at its high end. The default is the frame's own range."""
    low, high = scale or approximate_quantiles(values, 0.01, 0.99)
    levels = np.clip((values - low) * (255 / max(high - low, 1e-6)), 0, 255).astype(np.uint8)
    return np.asarray(cv2.applyColorMap(levels, cv2.COLORMAP_INFERNO), np.uint8)


def thumbnail(pixels: Pixels, mask: Mask | None, side: int, outline: Bgr | None = None) -> Pixels:
    """A square around the plant, or around the picture's middle where there is none."""
    height, width = pixels.shape[:2]
    rows, columns = slice(0, height), slice(0, width)
    if mask is not None and mask.any():
        rows, columns = bounds(mask)
    extent = max(rows.stop - rows.start, columns.stop - columns.start)
    size = min(max(round(1.2 * extent), 16), height, width)
    top = min(max((rows.start + rows.stop - size) // 2, 0), height - size)
    left = min(max((columns.start + columns.stop - size) // 2, 0), width - size)
    square = slice(top, top + size), slice(left, left + size)
    small = resized(pixels[square], side, side)
    return outlined(small, mask[square], outline) if outline and mask is not None else small


def photo_thumbnail(frames: PlantFrames, side: int) -> Pixels | None:
    if frames.photo is None:
        return None
    return thumbnail(frames.photo, frames.photo_mask, side, YELLOW)
