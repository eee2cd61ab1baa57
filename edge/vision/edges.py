"""Edges, which are all that a photo and a thermal frame have in common.

A leaf may be warmer than the floor and cooler than the soil, so only an edge's direction counts.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats, Mask, Pixels
from edge.vision.masks import (
    approximate_median,
    approximate_quantiles,
    as_bytes,
    bounds,
    corner,
    grown,
    outlines,
    some_pixels,
)
from edge.vision.placement import Points, within


def gradient(picture: NDArray[Any]) -> Points:
    across = cv2.Sobel(picture, cv2.CV_32F, 1, 0, scale=1 / 8)
    down = cv2.Sobel(picture, cv2.CV_32F, 0, 1, scale=1 / 8)
    return cv2.merge([across, down]).view(np.complex64)[..., 0]


def faint(slopes: Points) -> float:
    """The slope below which an edge cannot be told from the picture's noise and texture."""
    sample = np.abs(slopes[::3, ::3])
    return max(2 * approximate_median(sample), 0.01 * float(sample.max()), 1e-6)


def directions(slopes: Points, weak: float) -> Points:
    """Squaring drops an edge's sign; dividing makes a hot pipe count no more than a leaf."""
    squared = slopes * slopes
    return np.asarray(squared * (1 / (np.abs(squared) + weak * weak)), np.complex64)


def as_channels(points: Points) -> Floats:
    """OpenCV takes no complex numbers."""
    return points.view(np.float32).reshape(*points.shape, 2)


def sample(field: Points, at: Points) -> Points:
    found = cv2.remap(as_channels(field), as_channels(at), np.empty(0), cv2.INTER_LINEAR)
    return found.view(np.complex64)[..., 0]


@dataclass(frozen=True)
class Edges:
    """Points on a photo's edges, each with the unit vector across its edge."""

    points: Points
    normals: Points
    on_leaf: Mask  # on the outline of leaves, not on a pot, tag or rack beside them
    trust: Floats  # near 0 where the photo itself shows little, so the mask may be wrong


def photo_edges(pixels: Pixels, leaves: Mask, count: int) -> Edges:
    """Up to `count` points on the leaves' outline, and half as many on things close by."""
    rows, columns = bounds(leaves)
    extent = max(rows.stop - rows.start, columns.stop - columns.start)
    near = bounds(leaves, max(extent // 4, 4))
    mask, crop = leaves[near], pixels[near]

    # Holes are left out: blotches, or gaps too small for a thermal camera.
    soft = cv2.blur(as_bytes(mask) * np.uint8(255), (5, 5))
    spots = np.concatenate([np.empty((0, 1, 2), int), *outlines(mask)]).reshape(-1, 2)
    outline, inward = _on_edges(spots[:, 0] + 1j * spots[:, 1], soft, count)
    outline -= 0.5 * inward  # a contour runs through the last pixels inside the mask

    grey = cv2.GaussianBlur(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), (5, 5), 0)
    down, across = some_pixels(cv2.Canny(grey, 60, 120).astype(bool) & ~grown(mask, 2))
    context, normals = _on_edges(across + 1j * down, grey, count // 2)

    points, normals = np.concatenate([outline, context]), np.concatenate([inward, normals])
    step = np.abs(_at(crop, points + 2.5 * normals) - _at(crop, points - 2.5 * normals)).sum(axis=1)
    trust = (
        np.clip(step / (approximate_quantiles(np.concatenate([step, [1.0]]), 0.7)[0] + 1), 0.2, 1)
        ** 2
    )
    on_leaf = np.arange(points.size) < outline.size
    points += corner(near)
    real = within(points, leaves.shape, margin=2)  # the photo's own border is no edge
    return Edges(points[real], normals[real], on_leaf[real], trust[real])


def _on_edges(spots: NDArray[Any], picture: NDArray[Any], count: int) -> tuple[Points, Points]:
    points = spots[:: spots.size // count + 1].astype(np.complex64)
    right, left, below, above = _at(picture, points + np.array([[1], [-1], [1j], [-1j]]))
    slopes = (right - left + 1j * (below - above)).astype(np.complex64)
    steep = np.abs(slopes) > 0
    return points[steep], slopes[steep] / np.abs(slopes[steep])


def _at(picture: NDArray[Any], points: NDArray[Any]) -> Floats:
    rows = np.rint(points.imag).astype(int).clip(0, picture.shape[0] - 1)
    columns = np.rint(points.real).astype(int).clip(0, picture.shape[1] - 1)
    return np.asarray(picture[rows, columns], np.float32)


class ThermalEdges:
    """A thermal frame's slopes at full size, half size and so on, each made when first needed."""

    def __init__(self, values: Floats) -> None:
        self.values, self.shape = values, values.shape
        self._pyramid: list[NDArray[Any]] = [values]
        self._slopes: dict[int, tuple[Points, float]] = {}

    def level(self, level: int) -> tuple[Points, float]:
        """The slopes of the frame halved `level` times, and what counts as faint among them."""
        while len(self._pyramid) <= level:
            self._pyramid.append(cv2.pyrDown(self._pyramid[-1]))
        if level not in self._slopes:
            slopes = gradient(self._pyramid[level])
            self._slopes[level] = slopes, faint(slopes)
        return self._slopes[level]
