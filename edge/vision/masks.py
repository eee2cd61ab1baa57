"""Small operations on masks and pictures that several stages share."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.scene import Region
from edge.core.frames import Floats, Mask

JUDGED, OTHER = 255, 128  # in a picture of labels: a judged plant, and other vegetation

Point = tuple[float, float]  # x, y
Window = tuple[slice, slice]  # rows, columns


def as_bytes(mask: Mask) -> NDArray[np.uint8]:
    """OpenCV takes no booleans."""
    return mask.view(np.uint8)


def window(region: Region, shape: tuple[int, ...], margin: float = 0.0) -> Window:
    """A region's pixels, at least one, with a margin given as a share of the region's size."""

    def span(start: float, size: float, count: int) -> slice:
        first = min(max(round((start - margin * size) * count), 0), count - 1)
        return slice(
            first, min(max(round((start + size + margin * size) * count), first + 1), count)
        )

    left, top, width, height = region
    return span(top, height, shape[0]), span(left, width, shape[1])


def relative(inner: Window, outer: Window) -> Window:
    """The same pixels, in a crop of the frame."""
    rows, columns = (
        slice(own.start - crop.start, own.stop - crop.start)
        for own, crop in zip(inner, outer, strict=True)
    )
    return rows, columns


def corner(crop: Window) -> complex:
    return complex(crop[1].start, crop[0].start)


def bounds(mask: Mask, margin: int = 0) -> Window:
    left, top, width, height = cv2.boundingRect(as_bytes(mask))
    return (
        slice(max(top - margin, 0), min(top + height + margin, mask.shape[0])),
        slice(max(left - margin, 0), min(left + width + margin, mask.shape[1])),
    )


def resized(picture: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    """Halving and then interpolating is several times quicker than averaging by any ratio."""
    while picture.shape[1] >= 2 * width and picture.shape[0] >= 2 * height:
        half = picture.shape[1] // 2, picture.shape[0] // 2
        picture = cv2.resize(picture, half, interpolation=cv2.INTER_LINEAR)
    if picture.shape[:2] == (height, width):
        return picture
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_LINEAR)


def shrunk(picture: NDArray[Any], long_side: int) -> NDArray[Any]:
    """The picture with its long side at most this."""
    height, width = picture.shape[:2]
    ratio = long_side / max(height, width)
    if ratio >= 1:
        return picture
    return resized(picture, max(round(width * ratio), 1), max(round(height * ratio), 1))


def halved(picture: NDArray[Any], least_side: float) -> NDArray[Any]:
    """Again and again, for as long as its long side stays at least this."""
    side = max(picture.shape[:2])
    while side >= 2 * least_side:
        side = -(-side // 2)
    return shrunk(picture, side)


def fitted(mask: Mask, shape: tuple[int, ...]) -> Mask:
    """The mask at another height and width, with smooth edges."""
    return resized(as_bytes(mask) * np.uint8(255), shape[1], shape[0]) > 127


def grown(mask: Mask, pixels: int) -> Mask:
    square = np.ones((2 * pixels + 1, 2 * pixels + 1), np.uint8)
    return cv2.dilate(as_bytes(mask), square).view(bool)


def outlines(mask: Mask) -> Sequence[NDArray[Any]]:
    return cv2.findContours(as_bytes(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]


def filled(mask: Mask) -> Mask:
    solid = as_bytes(mask).copy()
    cv2.drawContours(solid, outlines(mask), -1, (1,), cv2.FILLED)
    return solid.view(bool)


def depth(mask: Mask) -> Floats:
    """Each pixel's distance from the nearest one outside the mask; the frame's edge is not one."""
    distance = np.asarray(cv2.distanceTransform(as_bytes(mask), cv2.DIST_L2, 3), np.float32)
    return np.minimum(distance, np.float32(max(mask.shape)), out=distance)


def distances(shape: tuple[int, ...], point: Point) -> Floats:
    across = np.arange(shape[1], dtype=np.float32) - np.float32(point[0])
    down = np.arange(shape[0], dtype=np.float32) - np.float32(point[1])
    return np.asarray(np.sqrt(across**2 + down[:, None] ** 2), np.float32)


def blobs(mask: Mask) -> tuple[int, NDArray[np.int32]]:
    """The number of labels, of which 0 is the background, and each pixel's label."""
    count, labels = cv2.connectedComponents(as_bytes(mask))
    return count, np.asarray(labels, np.int32)


def rim(picture: NDArray[Any]) -> NDArray[Any]:
    """The values along the frame's four edges."""
    return np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])


def some_pixels(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns of a few thousand of a mask's pixels, evenly spread."""
    step = int((np.count_nonzero(mask) / 1000) ** 0.5) or 1
    sparse = mask[::step, ::step]
    rows, columns = np.divmod(np.flatnonzero(sparse), sparse.shape[1])
    return rows * step, columns * step


def approximate_quantiles(values: NDArray[Any], *shares: float) -> list[float]:
    """Of a few thousand evenly spread values, which is ample and far quicker than all of them."""
    flat = values.ravel()
    ordered = np.sort(flat[:: flat.size // 4000 | 1])
    return [float(ordered[round(share * (ordered.size - 1))]) for share in shares]


def approximate_median(values: NDArray[Any]) -> float:
    return approximate_quantiles(values, 0.5)[0]
