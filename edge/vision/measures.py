"""The numbers taken from a frame once the leaves in it are known."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.frames import Floats, Mask, Pixels, Thermal
from edge.observation import Colour
from edge.scene import Region, Surfaces
from edge.vision.masks import bounds, depth, grown, median, quantiles, window

FEWEST_PIXELS = 6
SURFACE_CONTRAST = 10.0  # dry less wet, against a pixel's noise
SURFACE_CONTRAST_C = 1.0


@dataclass(frozen=True)
class Canopy:
    """In the frame's own unit."""

    core: Mask  # the pixels that hold leaf alone
    mean: float
    spread: float
    minus_contour: float | None


def colour(pixels: Pixels, mask: Mask) -> Colour:
    inside = np.flatnonzero(mask)
    rows, columns = np.divmod(inside[:: inside.size // 2000 + 1], mask.shape[1])
    lab = cv2.cvtColor(pixels[rows, columns][np.newaxis], cv2.COLOR_BGR2Lab)
    lightness, a, b, _ = cv2.mean(lab)
    return Colour(round(lightness / 2.55, 2), round(a - 128, 2), round(b - 128, 2))


def canopy(values: Floats, leaves: Mask) -> Canopy | None:
    """None if the leaves are too thin for any pixel to hold leaf alone."""
    if not leaves.any():
        return None
    box = bounds(leaves, 1)
    mask, patch = leaves[box], values[box]
    deep = depth(mask)
    inner = deep > max(1.5, 0.3 * quantiles(deep[mask], 0.9)[0])
    if np.count_nonzero(inner) < FEWEST_PIXELS:
        return None
    core = np.zeros_like(leaves)
    core[box] = inner
    inside, band = patch[inner], patch[mask & ~inner]
    mean = float(inside.mean())
    return Canopy(core, mean, float(inside.std()), mean - float(band.mean()) if band.size else None)


def surroundings(values: Floats, vegetation: Mask) -> float | None:
    """The mean of the middle half of what is clear of leaves, so without wet soil or hot pipes."""
    clear = values[::2, ::2][~grown(vegetation, max(values.shape) // 80 + 1)[::2, ::2]]
    if clear.size < values.size / 80:
        return None
    return float(np.mean(quantiles(clear, *np.linspace(0.25, 0.75, 11))))


def noise(values: Floats) -> float:
    """One pixel's standard deviation, from the differences between neighbours."""
    rows = values[:: values.shape[0] // 32 + 1]
    return median(np.abs(np.diff(rows))) / 0.954


def surface(values: Floats, region: Region | None) -> float | None:
    return median(values[window(region, values.shape)]) if region else None


def cwsi(thermal: Thermal, leaf: float, surfaces: Surfaces) -> float | None:
    """0 at the wet surface and 1 at the dry one. None unless the two clearly differ."""
    wet, dry = surface(thermal.values, surfaces.wet), surface(thermal.values, surfaces.dry)
    if wet is None or dry is None:
        return None
    least = (
        SURFACE_CONTRAST_C if thermal.celsius else SURFACE_CONTRAST * max(noise(thermal.values), 1)
    )
    return (leaf - wet) / (dry - wet) if dry - wet > least else None
