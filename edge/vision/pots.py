"""Proposes a region for each plant in a photo of a bench."""

import cv2
import numpy as np

from edge.frames import Pixels
from edge.scene import Region
from edge.vision.masks import as_bytes, grown, shrunk
from edge.vision.segment import vegetation


def find_pots(pixels: Pixels) -> list[Region]:
    leaves = vegetation(shrunk(pixels, 1000))
    _, _, stats, _ = cv2.connectedComponentsWithStats(as_bytes(grown(leaves, 4)))
    height, width = leaves.shape
    boxes = stats[1:][stats[1:, 4] > 0.1 * np.max(stats[1:, 4], initial=0)].tolist()
    return [(x / width, y / height, w / width, h / height) for x, y, w, h, _ in boxes]
