"""Small pictures with a temperature pattern, and how they are laid into a camera's frame."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats

HEAT_STEPS = 1000  # to a degree: whole numbers take half the memory

Matrix = NDArray[np.float64]  # 3 x 3, affine
Bytes = NDArray[np.uint8]
Box = tuple[slice, slice]


class Sprite:
    """`colour` is BGR and `heat` is in °C above the thing's own temperature."""

    def __init__(self, colour: NDArray[Any], heat: NDArray[Any], solid: NDArray[Any]) -> None:
        alpha = solid.astype(np.uint8) * 255
        self.height, self.width = alpha.shape
        # Halved copies, so that fine patterns do not alias when seen from far away.
        self.colours: list[Any] = [np.dstack([colour.clip(0, 255).astype(np.uint8), alpha])]
        fixed_point = np.rint(heat * HEAT_STEPS).astype(np.int16)
        self.heats: list[Any] = [np.dstack([fixed_point, alpha])]
        for _ in range(3):
            self.colours.append(cv2.pyrDown(self.colours[-1]))
            self.heats.append(cv2.pyrDown(self.heats[-1]))


@dataclass(frozen=True)
class SceneObject:
    sprite: Sprite
    to_bench: Matrix  # from the sprite's pixels
    celsius: float
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)
    label: int = 0  # its value in the true mask


def placement(x: float, y: float, degrees: float = 0, wide: float = 1, tall: float = 1) -> Matrix:
    """Stretch, turn clockwise, then move."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos * wide, -sin * tall, x], [sin * wide, cos * tall, y], [0, 0, 1]])


def sharpest_level(levels: list[Any], to_frame: Matrix) -> tuple[Any, Matrix]:
    """The copy that is at most twice as fine as the frame, and the matrix that goes with it."""
    scale = math.hypot(to_frame[0, 0], to_frame[1, 0])
    level = min(max(int(-math.log2(scale) + 0.2), 0), len(levels) - 1)
    return levels[level], to_frame[:2] * (2**level, 2**level, 1)


def project(
    levels: list[Any], to_frame: Matrix, size: tuple[int, int], interpolation: int
) -> tuple[Box, Any] | None:
    """The part of the frame that a sprite covers and its pixels there, or None if it is outside."""
    picture, matrix = sharpest_level(levels, to_frame)
    height, width = picture.shape[:2]
    xs, ys = (matrix @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]]).tolist()
    left, top = max(int(min(xs)), 0), max(int(min(ys)), 0)
    right, bottom = min(int(max(xs)) + 1, size[0]), min(int(max(ys)) + 1, size[1])
    if left >= right or top >= bottom:
        return None
    matrix[:, 2] -= left, top
    patch = cv2.warpAffine(picture, matrix, (right - left, bottom - top), flags=interpolation)
    return (slice(top, bottom), slice(left, right)), patch


def clouds(random: np.random.Generator, shape: tuple[int, int], *grains: float) -> Floats:
    """Smooth noise of about unit variance, with features of the given sizes, coarsest first."""
    total: Any = np.zeros((2, 2), np.float32)
    for n, grain in enumerate(grains):
        size = int(shape[1] / grain) + 2, int(shape[0] / grain) + 2
        total = cv2.resize(total, size, interpolation=cv2.INTER_CUBIC)
        total += 0.55**n * random.standard_normal(size[::-1], np.float32)
    return np.asarray(cv2.resize(total, shape[::-1]), np.float32)
