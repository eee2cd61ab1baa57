"""Finds a plant in a thermal frame with no photo to help.

Wet soil and pots stand out as well as leaves do, so only shape tells them apart: leaves reach out
from a middle, and a pot is round. What has no such limbs is refused.
"""

import cv2
import numpy as np

from edge.frames import Floats, Mask
from edge.scene import Region
from edge.vision.checks import noise
from edge.vision.edges import gradient
from edge.vision.masks import (
    as_bytes,
    depth,
    grown,
    median,
    quantiles,
    resized,
    rim,
    shrunk,
    window,
)
from edge.vision.ownership import MARGIN, Claim, claim

SIDE = 160
THRESHOLDS = (0.08, 0.14, 0.24, 0.38, 0.55)  # shares of the strongest contrast near the middle
MOST_SOLID = 0.86  # a plant's share of its convex hull
ROUNDEST = 0.4  # the share of the circle around a plant that its leaves reach
CRISPEST_SHARE = 0.7  # of the outline, which must be a real edge


def find_silhouette(values: Floats, place: Region) -> Claim | None:
    """The leaves in a place, or None if nothing there can safely be called a plant."""
    around = window(place, values.shape, MARGIN)
    crop = values[around]
    if min(crop.shape) < 16:
        return None
    small = cv2.medianBlur(shrunk(crop, SIDE), 3)
    contrast = small - _background(small)
    slopes = np.abs(gradient(small))
    inside = (1 / 6, 1 / 6, 2 / 3, 2 / 3)
    strongest = quantiles(np.abs(contrast[window(inside, small.shape)]), 0.98)[0]

    best: tuple[float, Claim] | None = None
    for sign in (-1, 1):
        for share in THRESHOLDS:
            threshold = max(share * strongest, 2 * noise(crop))
            found = claim(_without_lines(sign * contrast > threshold))
            if found and (merit := _merit(found.mask, slopes, threshold)):
                best = max(best or (0, found), (merit, found), key=lambda entry: entry[0])
    if best is None:
        return None
    leaves = _without_soil(best[1].mask, small)
    mask = resized(as_bytes(leaves) * np.uint8(255), crop.shape[1], crop.shape[0]) > 127
    return Claim(around, mask, best[1].touching)


def _background(values: Floats) -> Floats:
    """A plane through the frame's edges, robust to the pipes and neighbours that cross them."""
    down, across = np.indices(values.shape, np.float32)
    design = np.column_stack([np.ones_like(rim(down)), rim(down), rim(across)])
    edge = rim(values) - median(rim(values))
    misses = edge
    for _ in range(3):
        close = np.abs(misses) <= 2 * median(np.abs(misses))
        plane = np.linalg.lstsq(design[close], edge[close], rcond=None)[0]
        misses = edge - design @ plane
    level = median(rim(values)) + plane[0] + plane[1] * down + plane[2] * across
    return np.asarray(level, np.float32)


def _without_lines(mask: Mask) -> Mask:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5) if max(mask.shape) > 100 else (3, 3))
    return cv2.morphologyEx(as_bytes(mask), cv2.MORPH_OPEN, disc).view(bool)


def _merit(mask: Mask, slopes: Floats, threshold: float) -> float:
    """0 unless the shape could be a plant; otherwise more for a long, crisp outline."""
    points = cv2.findNonZero(as_bytes(mask))
    outline = grown(~mask, 1) & mask
    if rim(mask).mean() > 0.25 or len(points) < 0.005 * mask.size:
        return 0
    if len(points) > MOST_SOLID * cv2.contourArea(cv2.convexHull(points)):
        return 0
    centre, radius = cv2.minEnclosingCircle(points)
    ring = np.zeros(mask.shape, np.uint8)
    cv2.circle(ring, (round(centre[0]), round(centre[1])), round(0.88 * radius), (1,))
    if ring.any() and mask[ring.view(bool)].mean() > ROUNDEST:
        return 0
    steep = slopes[outline] > max(0.15 * threshold, 3 * median(slopes))
    return float(np.sqrt(slopes[outline]).sum()) if steep.mean() > CRISPEST_SHARE else 0


def _without_soil(mask: Mask, values: Floats) -> Mask:
    """Limbs far from the middle are leaves. Nearer in, only what is as warm as they are."""
    down, across = np.nonzero(mask)
    away = np.hypot(down - down.mean(), across - across.mean())
    limbs = (away > np.median(away)) & (depth(mask)[mask] > 1.5)
    if not limbs.any():
        return np.zeros_like(mask)
    low, high = quantiles(values[mask][limbs], 0.1, 0.9)
    slack = 0.5 * (high - low)
    return mask & (values > low - slack) & (values < high + slack)
