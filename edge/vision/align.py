"""Lays a photo over a thermal frame, and says how well they agree."""

import cmath
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from edge.config.scene import Alignment
from edge.core.frames import Mask, Pixels
from edge.vision.edges import ThermalEdges, photo_edges
from edge.vision.masks import as_bytes, corner, window
from edge.vision.placement import Placement, footprint
from edge.vision.refine import FEWEST_POINTS, match, refine
from edge.vision.search import HAND_HELD, Range, search

GOOD_ENOUGH = 0.55  # below this there is no canopy temperature
ENOUGH_IN_PLACE = 0.33  # for edges found just where a fixed rig puts them, which chance seldom does
CONVINCING = 0.7  # above this nothing better is looked for
CANDIDATES = 7
POINTS = 200
LARGEST_CORRECTION = 0.25  # of zoom or, in radians, of turn


@dataclass(frozen=True)
class Fit:
    placement: Placement
    quality: float  # from 0 to 1: the share of the photo's edges found in the thermal frame
    in_place: bool = False  # whether it hardly moved from where it was expected

    @property
    def good(self) -> bool:
        return self.quality >= (ENOUGH_IN_PLACE if self.in_place else GOOD_ENOUGH)


def align(
    pixels: Pixels, leaves: Mask, thermal: ThermalEdges, prior: Alignment | None, plants: int = 1
) -> Fit:
    """A small correction of the prior if that fits well, or else the best that a search finds."""
    if prior is None:
        return Pair(pixels, leaves, thermal, plants).anywhere(HAND_HELD)
    # Within this crop even a far narrower thermal frame is in the search's range.
    crop = window(footprint(prior, leaves.shape), leaves.shape, margin=0.25)
    pair = Pair(pixels[crop], leaves[crop], thermal, plants)
    start = Placement.of(prior, leaves.shape, thermal.shape).between(corner(crop), 0)
    fit = pair.near(start, levels=1)
    if not (fit.in_place and fit.quality >= CONVINCING):
        fit = pair.near(start, levels=2)
    if fit.quality < (GOOD_ENOUGH if fit.in_place else CONVINCING) and leaves[crop].any():
        found = pair.anywhere(replace(HAND_HELD, mounting=90 * round(prior.degrees / 90)))
        fit = max(fit, found, key=lambda one: (one.good, one.quality))
    return replace(fit, placement=fit.placement.between(-corner(crop), 0))


class Pair:
    """A photo with the leaves of so many plants in it, and the thermal frame taken with it."""

    def __init__(
        self, pixels: Pixels, leaves: Mask, thermal: ThermalEdges, plants: int = 1
    ) -> None:
        self._pixels, self._leaves, self._thermal = pixels, leaves, thermal
        # Lobes and stalks finer than a thermal pixel could never be found.
        grain = round(0.7 * leaves.shape[1] / thermal.shape[1])
        coarse = cv2.medianBlur(as_bytes(leaves), 2 * grain + 1).view(bool) if grain > 1 else leaves
        self._edges = photo_edges(pixels, coarse, POINTS * min(plants, 4))
        self._plant_size = math.sqrt(np.count_nonzero(leaves) / plants)
        # The fewest pixels across a plant to fit on. Many plants hold a fit even as mere dots.
        self._smallest = 10 if plants == 1 else 5

    def near(self, start: Placement, levels: int) -> Fit:
        """The best fit close to this one. Each further level doubles how far that reaches."""
        if self._edges.points.size < FEWEST_POINTS:
            return Fit(start, 0.0)
        finest = round(math.log2(max(self._tolerance(start), 1)))
        placement = start
        for level in reversed(range(finest, finest + levels)):
            across_plant = self._plant_size * start.zoom / 2**level
            across_frame = min(self._thermal.shape) / 2**level
            if level == finest or (across_plant > self._smallest and across_frame > 25):
                placement = refine(self._edges, self._thermal, placement, level)
        if abs(cmath.log(placement.gain / start.gain)) > LARGEST_CORRECTION:
            return Fit(start, 0.0)
        moved = np.abs(placement(self._edges.points) - start(self._edges.points)).mean()
        in_place = bool(moved < 1.5 * self._tolerance(start))
        return Fit(placement, self._quality(placement, finest), in_place)

    def anywhere(self, limits: Range) -> Fit:
        fits = []
        limits = limits.for_plants(self._leaves, self._plant_size)
        candidates = search(self._pixels, self._leaves, self._thermal.values, limits)
        for candidate in candidates[:CANDIDATES]:
            start = Placement.of(candidate, self._leaves.shape, self._thermal.shape)
            fits.append(self.near(start, levels=3))
            if fits[-1].quality >= CONVINCING:
                break
        return replace(max(fits, key=lambda fit: fit.quality), in_place=False)

    def _tolerance(self, placement: Placement) -> float:
        """How far, in thermal pixels, an outline may be off and still count as found."""
        return max(0.8, placement.zoom * max(1.0, self._plant_size / 80))

    def _quality(self, placement: Placement, level: int) -> float:
        edges = self._edges
        found = match(edges, self._thermal, placement, level)
        agreement = found.clarity * np.exp(
            -0.5 * (found.distance / self._tolerance(placement)) ** 2
        )
        # One leaf looks like any other, so a fit that leaves most of the plant outside is weak.
        trust = edges.trust * edges.on_leaf
        counted = max(trust @ found.seen, 0.5 * trust.sum(), FEWEST_POINTS)
        return float(trust @ agreement / counted)
