"""The numbers taken from a frame once the leaves in it are known."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.config.scene import Region, Surfaces
from edge.core.frames import Floats, Mask, Pixels, Thermal
from edge.core.observation import Colour
from edge.vision.checks import noise
from edge.vision.masks import (
    approximate_median,
    approximate_quantiles,
    bounds,
    depth,
    filled,
    grown,
    some_pixels,
    window,
)

FEWEST_PIXELS = 6
FEWEST_FLOOR_PIXELS = 20
LEAST_FLOOR = 0.1  # of the box round a plant; less is a gap in the canopy, which may show soil
FLOOR_REACH = 0.12  # past the leaves, as a share of the plant's place: out beyond its pot
LENS_BLUR = 1.0  # pixels
OUTLIER_SIGMAS = 5  # standard deviations from the typical leaf
SURFACE_CONTRAST = 10.0  # dry less wet, against a pixel's noise
SURFACE_CONTRAST_C = 1.0


@dataclass(frozen=True)
class Canopy:
    """In the frame's own unit."""

    core: Mask  # the pixels that hold leaf alone
    mean: float
    std: float
    minus_contour: float | None


def colour(pixels: Pixels, mask: Mask) -> Colour:
    lab = cv2.cvtColor(pixels[some_pixels(mask)][np.newaxis], cv2.COLOR_BGR2Lab)
    lightness, a, b, _ = cv2.mean(lab)
    return Colour(round(lightness / 2.55, 2), round(a - 128, 2), round(b - 128, 2))


def canopy(values: Floats, leaves: Mask) -> Canopy | None:
    """None if the leaves are too thin for any pixel to hold leaf alone."""
    if not leaves.any():
        return None
    box = bounds(leaves, 4)
    mask, patch = leaves[box], values[box]
    solid = filled(mask)
    deep = depth(solid)
    thickness = approximate_quantiles(deep[mask], 0.9)[0]
    interior = deep > max(1.5, min(2.5, 0.85 * thickness), 0.2 * thickness)
    inner = interior & ~grown(~mask, 1)  # a hole may be soil, or only a blotch
    if np.count_nonzero(inner) < FEWEST_PIXELS:
        return None
    core = np.zeros_like(leaves)
    core[box] = inner & _like_leaf(patch, inner, ~mask)
    kept, band = core[box], mask & ~interior
    mean, std = float(patch[kept].mean()), float(patch[kept].std())
    if not band.any():
        return Canopy(core, mean, std, None)
    minus_contour = mean - float(patch[band].mean())
    return Canopy(core, mean + minus_contour * _mixing(solid, kept, band), std, minus_contour)


def _mixing(solid: Mask, core: Mask, band: Mask) -> float:
    """How far past the core, in steps from the band to the core, the leaves' true value lies.

    On leaves a few pixels wide, the lens mixes some floor into even the innermost pixels.
    """
    purity = cv2.GaussianBlur(solid.astype(np.float32), (0, 0), LENS_BLUR)
    inner, outer = float(purity[core].mean()), float(purity[band].mean())
    return min((1 - inner) / max(inner - outer, 0.1), 0.3)


def _like_leaf(values: Floats, inner: Mask, outside: Mask) -> Mask:
    """Not the floor, soil or pipe that a slip of the mask let in. A warm leaf stays."""
    typical = approximate_median(values[inner])
    odd = OUTLIER_SIGMAS * 1.48 * approximate_median(np.abs(values[inner] - typical))
    floor = approximate_median(values[outside]) - typical if outside.any() else 0.0
    warmest, coolest = max(odd, 0.7 * abs(floor)), max(odd, 0.3 * abs(floor))
    return (values >= typical - coolest) & (values <= typical + warmest)


def surroundings(values: Floats, vegetation: Mask) -> float | None:
    """The mean of the middle half of what is clear of leaves, so without wet soil or hot pipes."""
    clear = values[::2, ::2][clear_of(vegetation)[::2, ::2]]
    return None if clear.size < values.size / 80 else _middle_half(clear)


def floor_around(values: Floats, leaves: Mask, clear: Mask) -> float | None:
    """The same close to one plant. The frames are cropped to its place."""
    if not leaves.any():
        return None
    near = bounds(leaves, round(FLOOR_REACH * min(leaves.shape)))
    floor = values[near][clear[near]]
    enough = max(FEWEST_FLOOR_PIXELS, LEAST_FLOOR * clear[near].size)
    return None if floor.size < enough else _middle_half(floor)


def clear_of(vegetation: Mask) -> Mask:
    return ~grown(vegetation, max(vegetation.shape) // 80 + 1)


def _middle_half(values: Floats) -> float:
    return float(np.mean(approximate_quantiles(values, *np.linspace(0.25, 0.75, 11))))


def surface(values: Floats, region: Region | None) -> float | None:
    return approximate_median(values[window(region, values.shape)]) if region else None


def cwsi(thermal: Thermal, leaf: float, surfaces: Surfaces) -> float | None:
    """0 at the wet surface and 1 at the dry one. None unless the two clearly differ."""
    wet, dry = surface(thermal.values, surfaces.wet), surface(thermal.values, surfaces.dry)
    if wet is None or dry is None:
        return None
    least = (
        SURFACE_CONTRAST_C if thermal.celsius else SURFACE_CONTRAST * max(noise(thermal.values), 1)
    )
    return (leaf - wet) / (dry - wet) if dry - wet > least else None
