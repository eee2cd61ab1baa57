"""The one alignment of a fixed rig."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import median

import numpy as np

from edge.config.scene import Alignment
from edge.core.errors import InputError
from edge.core.frames import Capture, Mask, Pixels
from edge.vision import checks
from edge.vision.agreement import agree, common_alignment
from edge.vision.align import CANDIDATES, CONVINCING, GOOD_ENOUGH, Pair
from edge.vision.edges import ThermalEdges
from edge.vision.masks import corner, window
from edge.vision.photo import LARGEST_SIDE, vegetation_in_tiles
from edge.vision.placement import Placement, footprint
from edge.vision.pots import plant_centres
from edge.vision.search import HAND_HELD, NARROW_LENS, search

CALIBRATION_SIDE = LARGEST_SIDE  # the long side to decode photos at
MOUNTINGS = (0, 180, 90, -90)


@dataclass(frozen=True)
class Calibration:
    alignment: Alignment
    quality: float
    pairs: int  # how many agree on it


def calibrate(captures: Sequence[Capture], segmenter: str | None = None) -> Calibration:
    """Search widely: a thermal view up to 8 times narrower, with its camera any way up."""
    fits: dict[Alignment, float] = {}
    problem = "no capture has both a photo and a thermal frame"
    for capture in captures:
        if not (capture.photo and capture.thermal):
            continue
        pixels = capture.photo.pixels
        if fault := checks.photo_problem(pixels) or checks.thermal_problem(capture.thermal):
            problem = fault
            continue
        leaves = vegetation_in_tiles(pixels, segmenter)
        if not leaves.any():
            problem = "no plant was found in the photo"
            continue
        quality, alignment = _best(pixels, leaves, ThermalEdges(capture.thermal.values))
        problem = "no plant's outline in the photo was found in the thermal frame"
        if alignment:
            fits[alignment] = quality
    if not fits:
        raise InputError(
            f"Cannot calibrate: {problem}. Put a well-watered plant with a clear outline "
            "where both cameras see it, in daylight."
        )
    common = common_alignment(fits) if len(fits) > 1 else next(iter(fits))
    if common is None:
        raise InputError(
            "Cannot calibrate: the pairs line up in different ways. Fix both cameras to one mount, "
            "at one height above the plants."
        )
    agreeing = [quality for one, quality in fits.items() if agree(common, one)]
    return Calibration(common, median(agreeing), len(agreeing))


def _best(pixels: Pixels, leaves: Mask, thermal: ThermalEdges) -> tuple[float, Alignment | None]:
    best: tuple[float, Alignment | None] = GOOD_ENOUGH, None
    plants = max(len(plant_centres(leaves)), 1)
    size = math.sqrt(np.count_nonzero(leaves) / plants)
    for mounting, limits in product(MOUNTINGS, (HAND_HELD, NARROW_LENS)):
        limits = replace(limits, mounting=mounting)
        if limits.widest > 1:  # a narrow lens sees too few plants for their spread to matter
            limits = limits.for_plants(leaves, size)
        for candidate in search(pixels, leaves, thermal.values, limits)[:CANDIDATES]:
            crop = window(footprint(candidate, leaves.shape), leaves.shape)
            seen = max(round(np.count_nonzero(leaves[crop]) / size**2), 1)
            start = Placement.of(candidate, leaves.shape, thermal.shape).between(corner(crop), 0)
            fit = Pair(pixels[crop], leaves[crop], thermal, seen).near(start, levels=3)
            if fit.quality > best[0]:
                placement = fit.placement.between(-corner(crop), 0)
                best = fit.quality, placement.alignment(leaves.shape, thermal.shape)
        if best[0] >= CONVINCING:
            break
    return best
