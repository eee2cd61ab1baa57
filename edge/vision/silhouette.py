"""Finds a plant in a thermal frame with no photo to help.

Wet soil and pots stand out as well as leaves do, so only shape tells them apart: leaves reach out
from a middle, and a pot is round. What has no such limbs is refused.
"""

import cv2
import numpy as np

from edge.config.scene import Region
from edge.core.frames import Floats, Mask
from edge.vision.checks import SMALLEST_SIDE, noise
from edge.vision.edges import gradient
from edge.vision.masks import (
    approximate_median,
    approximate_quantiles,
    as_bytes,
    blobs,
    depth,
    fitted,
    grown,
    resized,
    rim,
    window,
)
from edge.vision.ownership import MARGIN, PlantMask, plant_mask
from edge.vision.placement import middle

SIDE = 160
THRESHOLDS = (0.1, 0.16, 0.25, 0.38, 0.55)  # shares of the strongest contrast near the middle
FEWEST_BAYS = 3  # gaps between leaves; a pot with a tag has two
SMOOTHEST = 100  # degrees of outline with no such gap; more is the rim of a pot
ROUNDEST = 0.5  # the share of the circle around a plant that its leaves reach
SPARSEST = 0.2  # the share of that circle's area that they fill; less is a pipe or a row
FURTHEST = 0.28  # from the middle, as a share of the frame's long side
STEADIEST = 0.55  # the share of a shape that must remain at a threshold half as high again


def find_silhouette(values: Floats, place: Region) -> PlantMask | None:
    """The leaves in a place, or None if nothing there can safely be called a plant."""
    around = window(place, values.shape, MARGIN)
    crop = values[around]
    if min(crop.shape) < SMALLEST_SIDE:
        return None
    ratio = min(SIDE / max(crop.shape), 2)
    small = resized(crop, round(ratio * crop.shape[1]), max(round(ratio * crop.shape[0]), 1))
    small = np.asarray(cv2.medianBlur(small, 3), np.float32)
    contrast = small - _background(small)
    slopes = np.abs(gradient(small))
    strongest = approximate_quantiles(
        np.abs(contrast[window((0.2, 0.2, 0.6, 0.6), small.shape)]), 0.98
    )[0]
    thresholds = {max(share * strongest, 3 * noise(crop)) for share in THRESHOLDS}

    best, best_score = None, 0.0
    for standing_out in (-contrast, contrast):
        for threshold in sorted(thresholds):
            found = plant_mask(_without_lines(standing_out > threshold))
            if found and _has_limbs(found.mask):
                score = _score(found.mask, standing_out, threshold, slopes)
                best, best_score = (found, score) if score > best_score else (best, best_score)
    if best is None:
        return None
    leaves = _without_soil(best.mask, small)
    mask = fitted(leaves, crop.shape)
    return PlantMask(around, mask, best.touching)


def _background(values: Floats) -> Floats:
    """A plane through the frame's edges, robust to the pipes and neighbours that cross them."""
    down, across = np.mgrid[: values.shape[0], : values.shape[1]]
    design = np.column_stack([np.ones_like(rim(down)), rim(down), rim(across)])
    edge = rim(values) - approximate_median(rim(values))
    misses = edge
    for _ in range(3):
        close = np.abs(misses) <= 2 * approximate_median(np.abs(misses))
        plane = np.linalg.lstsq(design[close], edge[close], rcond=None)[0]
        misses = edge - design @ plane
    level = approximate_median(rim(values)) + plane[0] + plane[1] * down + plane[2] * across
    return np.asarray(level, np.float32)


def _without_lines(mask: Mask) -> Mask:
    """Pipes and wires are thin against the broadest thing in the frame."""
    radius = min(max(round(0.3 * float(depth(mask).max())), 1), max(mask.shape) // 40 + 1)
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
    return cv2.morphologyEx(as_bytes(mask), cv2.MORPH_OPEN, disc).view(bool)


def _has_limbs(mask: Mask) -> bool:
    points = cv2.findNonZero(as_bytes(mask))
    if rim(mask).mean() > 0.25 or len(points) < 0.005 * mask.size:
        return False
    (x, y), radius = cv2.minEnclosingCircle(points)
    ring, hull = np.zeros((2, *mask.shape), np.uint8)
    cv2.circle(ring, (round(x), round(y)), round(0.92 * radius), (1,))
    cv2.fillConvexPoly(hull, cv2.convexHull(points), (1,))
    bays = depth(hull.view(bool) & ~mask) > max(0.04 * radius, 1)
    down, across = np.nonzero(bays)
    bearings = np.sort(np.degrees(np.arctan2(down - y, across - x)))
    return bool(
        blobs(bays)[0] > FEWEST_BAYS
        and np.diff(bearings, append=bearings[0] + 360).max() < SMOOTHEST
        and abs(complex(x, y) - middle(mask.shape)) < FURTHEST * max(mask.shape)
        and len(points) > SPARSEST * np.pi * radius**2
        and np.count_nonzero(mask & ring.view(bool)) < ROUNDEST * np.count_nonzero(ring)
    )


def _score(mask: Mask, contrast: Floats, threshold: float, slopes: Floats) -> float:
    """0 for a stain or a shadow, which fades out. A leaf ends at an edge, all the way round."""
    steady = float(np.mean(contrast[mask] > 1.5 * threshold))
    outline = slopes[grown(~mask, 1) & mask]
    softest = approximate_quantiles(outline, 0.2)[0]
    if steady < STEADIEST or softest < max(
        0.08 * approximate_median(contrast[mask]), 3 * approximate_median(slopes)
    ):
        return 0
    return steady * softest * outline.size


def _without_soil(mask: Mask, values: Floats) -> Mask:
    """Limbs far from the middle are leaves. Nearer in, only what is as warm as they are."""
    down, across = np.nonzero(mask)
    away = np.hypot(down - down.mean(), across - across.mean())
    limbs = (away > np.median(away)) & (depth(mask)[mask] > 1.5)
    if not limbs.any():
        return np.zeros_like(mask)
    low, high = approximate_quantiles(values[mask][limbs], 0.1, 0.9)
    slack = 0.5 * (high - low)
    return mask & (values > low - slack) & (values < high + slack)
