"""Lays a photo over a thermal frame, and says how well they agree."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Floats, Mask, Pixels
from edge.scene import Alignment
from edge.vision.edges import ThermalEdges, photo_edges
from edge.vision.masks import as_bytes, bounds
from edge.vision.placement import Placement
from edge.vision.refine import FEWEST_POINTS, match, refine
from edge.vision.search import HAND_HELD, Range, search

GOOD_ENOUGH = 0.5  # below this there is no canopy temperature
CONVINCING = 0.7  # above this nothing better is looked for
CANDIDATES = 4
POINTS = 240


@dataclass(frozen=True)
class Fit:
    placement: Placement
    quality: float  # from 0 to 1: the share of the photo's edges found in the thermal frame


class Pair:
    """A photo with leaves in it, and the thermal frame taken with it."""

    def __init__(self, pixels: Pixels, leaves: Mask, thermal: Floats) -> None:
        self._frames = pixels, leaves, thermal
        self._shapes = leaves.shape, thermal.shape
        self._edges = photo_edges(pixels, leaves, POINTS)
        self._thermal = ThermalEdges(thermal)
        self._size = math.sqrt(cv2.countNonZero(as_bytes(leaves)))

    def align(self, prior: Alignment | None) -> Fit:
        near = self.near(prior) if prior else None
        if near and near.quality >= CONVINCING:
            return near
        found = self.anywhere(HAND_HELD)
        return near if near and near.quality >= found.quality else found

    def near(self, alignment: Alignment) -> Fit:
        """The best fit within a small correction of this one."""
        placement = Placement.of(alignment, *self._shapes)
        if self._edges.points.size < FEWEST_POINTS:
            return Fit(placement, 0.0)
        finest = max(round(math.log2(max(self._tolerance(placement), 1))), 0)
        for level, rounds in ((finest + 1, 4), (finest, 3)):
            placement = refine(self._edges, self._thermal, placement, level, rounds)
        return Fit(placement, self._quality(placement, finest))

    def anywhere(self, limits: Range) -> Fit:
        fits = []
        for candidate in search(*self._frames, limits)[:CANDIDATES]:
            fits.append(self.near(candidate))
            if fits[-1].quality >= CONVINCING:
                break
        return max(fits, key=lambda fit: fit.quality)

    def _tolerance(self, placement: Placement) -> float:
        """How far, in thermal pixels, an outline may be off and still count as found."""
        return max(0.8, placement.zoom * max(1.0, self._size / 80))

    def _quality(self, placement: Placement, level: int) -> float:
        found = match(self._edges, self._thermal, placement, level)
        on_leaf = self._edges.on_leaf & found.seen
        if on_leaf.sum() < FEWEST_POINTS:
            return 0.0
        agreement = found.clarity * np.exp(
            -0.5 * (found.distance / self._tolerance(placement)) ** 2
        )
        return float(agreement[on_leaf].mean())
