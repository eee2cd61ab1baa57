"""Proposes a region for each plant in a photo of a bench."""

import numpy as np
from numpy.typing import NDArray

from edge.config.scene import Region
from edge.core.frames import Mask, Pixels
from edge.vision.masks import approximate_median, as_bytes, blobs, depth, shrunk
from edge.vision.photo import LARGEST_SIDE, vegetation_in_tiles

SIDE = 640
SMALLEST = 0.12  # of a typical plant's area; less is a weed or a fallen leaf


def find_pots(pixels: Pixels, segmenter: str | None = None) -> list[Region]:
    """In reading order, with room to grow. An empty pot is not seen."""
    leaves = vegetation_in_tiles(shrunk(pixels, LARGEST_SIDE), segmenter)
    centres = plant_centres(leaves)
    if not len(centres):
        return []
    size = (np.count_nonzero(leaves) / len(centres)) ** 0.5
    apart = np.abs(centres[:, None] - centres).max(axis=2) + np.diag([np.inf] * len(centres))
    reach = np.minimum(apart.min(axis=1) / 2, 2 * size)[:, None]
    first = np.clip((centres - reach) / leaves.shape[::-1], 0, 1).round(3)
    last = np.clip((centres + reach) / leaves.shape[::-1], 0, 1).round(3)
    boxes = np.column_stack([first, last - first]).round(3)[_reading_order(centres, size)]
    return [(left, top, width, height) for left, top, width, height in boxes.tolist() if width]


def plant_centres(leaves: Mask) -> NDArray[np.float64]:
    """The x and y of each clump of leaves."""
    small = shrunk(as_bytes(leaves) * np.uint8(255), SIDE) > 127
    if np.count_nonzero(small) < 0.0005 * small.size:
        return np.empty((0, 2))
    joined = depth(~small) <= 0.5 * np.percentile(depth(small)[small], 90) + 1
    count, labels = blobs(joined)
    down, across = np.nonzero(small)
    clump = labels[down, across]
    areas = np.bincount(clump, minlength=count)
    kept = areas > SMALLEST * approximate_median(
        areas[clump]
    )  # by pixel, so that specks do not count
    sums = np.column_stack([np.bincount(clump, along, count) for along in (across, down)])
    return np.asarray(sums[kept] / areas[kept, None] * leaves.shape[1] / small.shape[1])


def _reading_order(centres: NDArray[np.float64], size: float) -> NDArray[np.intp]:
    downwards = np.argsort(centres[:, 1])
    rows = np.cumsum(np.diff(centres[downwards, 1], prepend=0) > 0.6 * size)
    return downwards[np.lexsort((centres[downwards, 0], rows))]
