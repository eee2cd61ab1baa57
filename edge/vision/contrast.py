"""Whether a thermal frame that does not confirm an alignment has anything to say against it.

Leaves as warm as the floor have no outline to find, and a slip of their mask costs little.
"""

import cv2
import numpy as np

from edge.core.frames import Mask, Pixels, Thermal
from edge.vision.checks import noise
from edge.vision.edges import as_channels, directions, faint, gradient
from edge.vision.masks import (
    approximate_median,
    approximate_quantiles,
    as_bytes,
    bounds,
    depth,
    grown,
    shrunk,
)
from edge.vision.measures import FEWEST_PIXELS
from edge.vision.ownership import PlantMask
from edge.vision.placement import Placement

FAINT_C = 1.5  # between leaves and floor; from here on, the outline is found if it is there
EVEN_C = 1.5  # from the typical leaf; further off is soil, pot or floor, or a dying leaf
STRAY_SHARE = 0.1  # of the leaves, that may be so far off
NOISE_PER_C = 10  # for raw counts: a degree is about this many times a pixel's noise
CRISP_C = 0.4  # per pixel: the slope at the edge of a thing, not of a stain
LEAST_AGREEMENT = 0.35  # in direction, of crisp edges with the photo's: 1 is all, 0 is chance
FEWEST_CRISP = 0.25  # pixels on crisp edges that say anything, against those on the leaves' outline
BLUR = 2  # pixels either side of an outline that mix leaf and floor


def contradicts(thermal: Thermal, leaves: PlantMask, vegetation: Mask) -> bool:
    """If the leaves' place holds more than leaves, or they stand out and yet were not found."""
    box = bounds(leaves.mask, 3 * BLUR)
    mask = leaves.mask[box]
    if not mask.any():
        return False
    patch = np.ascontiguousarray(thermal.values[leaves.window][box])
    values = cv2.medianBlur(patch, 3) / _degree(thermal)
    deep = depth(mask)
    inner = values[deep > min(BLUR, 0.5 * approximate_quantiles(deep[mask], 0.9)[0])]
    typical = approximate_median(inner)
    if np.mean(np.abs(inner - typical) > EVEN_C) > STRAY_SHARE:
        return True
    floor = values[grown(mask, 3 * BLUR) & ~grown(vegetation[leaves.window][box], BLUR)]
    if leaves.touching or floor.size < FEWEST_PIXELS:  # other leaves hide its outline
        return False
    return abs(approximate_median(floor) - typical) > FAINT_C


def shows_another_scene(
    thermal: Thermal, pixels: Pixels, placement: Placement, vegetation: Mask
) -> bool:
    """If the frame's crisp edges are not the photo's, as when the plants have left their places."""
    slopes = gradient(cv2.medianBlur(thermal.values, 3)) / _degree(thermal)
    crisp = np.abs(slopes) > CRISP_C
    crisp &= placement.warp_mask(np.ones(pixels.shape[:2], bool), crisp.shape)
    if np.count_nonzero(crisp) <= FEWEST_CRISP * np.count_nonzero(
        grown(vegetation, 1) & ~vegetation
    ):
        return False
    small = shrunk(pixels, round(max(pixels.shape) * placement.zoom))
    smaller = Placement.of(placement.alignment(pixels.shape, crisp.shape), small.shape, crisp.shape)
    grey = smaller.warp(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), crisp.shape)
    seen = np.zeros(crisp.shape, np.complex64)
    for picture in (grey, as_bytes(vegetation) * np.uint8(255)):
        photo_slopes = gradient(cv2.GaussianBlur(picture, (0, 0), BLUR / 2))
        seen += directions(photo_slopes, max(faint(photo_slopes), 1))
    ours = cv2.blur(as_channels(seen), (2 * BLUR + 1,) * 2).view(np.complex64)[..., 0][crisp]
    agreement = (directions(slopes[crisp], CRISP_C / 4) * ours.conj()).real / (np.abs(ours) + 0.1)
    return bool(agreement.mean() < LEAST_AGREEMENT)


def _degree(thermal: Thermal) -> float:
    return 1 if thermal.celsius else NOISE_PER_C * max(noise(thermal.values), 1)
