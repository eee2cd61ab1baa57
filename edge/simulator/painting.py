"""Paints a floor and the things on it into a photo or a thermal frame, with its true mask."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np

from edge.core.frames import Floats, Pixels
from edge.simulator import calibration as cal
from edge.simulator.sprites import HEAT_STEPS, Bytes, Matrix, SceneObject, project, sharpest_level

Size = tuple[int, int]  # width, height
CORNER_WARMTH_C = 0.3  # the camera's own heat shows towards the corners
NOISE_MARGIN = 64


def paint_photo(
    floor: SceneObject,
    things: Sequence[SceneObject],
    camera: Matrix,
    size: Size,
    light: Sequence[float],
) -> tuple[Pixels, Bytes]:
    canvas = _backdrop(floor.sprite.colours, camera @ floor.to_bench, size)
    labels = np.zeros(size[::-1], np.uint8)
    for thing in things:
        if seen := project(thing.sprite.colours, camera @ thing.to_bench, size, cv2.INTER_LINEAR):
            box, patch = seen
            solid = _solid(patch, 3)
            cv2.copyTo(cv2.transform(patch, np.diag([*thing.tint, 1])), solid, canvas[box])
            cv2.copyTo(np.full_like(solid, thing.label), solid, labels[box])
    lit = cv2.transform(cv2.cvtColor(canvas, cv2.COLOR_BGRA2BGR), np.diag(light))
    return np.asarray(cv2.GaussianBlur(lit, (3, 3), 0.55), np.uint8), labels


def paint_thermal(
    floor: SceneObject, things: Sequence[SceneObject], camera: Matrix, size: Size
) -> tuple[Floats, Bytes]:
    """The true temperatures, as a perfect camera would see them."""
    backdrop = _backdrop(floor.sprite.heats, camera @ floor.to_bench, size, cv2.INTER_NEAREST)
    canvas = _celsius(backdrop, floor)
    labels = np.zeros(size[::-1], np.uint8)
    for thing in things:
        if seen := project(thing.sprite.heats, camera @ thing.to_bench, size, cv2.INTER_NEAREST):
            box, patch = seen
            solid = _solid(patch, 1)
            cv2.copyTo(_celsius(patch, thing), solid, canvas[box])
            cv2.copyTo(np.full_like(solid, thing.label), solid, labels[box])
    return canvas, labels


def through_thermal_camera(true: Floats, offset_c: float, random: np.random.Generator) -> Floats:
    height, width = true.shape
    corners, noise = _sensor(width, height)
    top, left = random.integers(NOISE_MARGIN, size=2)
    blur = cal.BLUR_PIXELS * random.lognormal(0, cal.BLUR_SD)
    frame = np.asarray(cv2.GaussianBlur(true, (9, 9), blur), np.float32)
    frame += corners
    frame += noise[top : top + height, left : left + width]
    frame += offset_c
    return frame


@lru_cache(4)
def _sensor(width: int, height: int) -> tuple[Floats, Floats]:
    """Each frame takes a different window of one sheet of noise, which is faster than new noise."""
    x, y = np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))
    shape = height + NOISE_MARGIN, width + NOISE_MARGIN
    noise = np.random.default_rng(0).normal(0, cal.PIXEL_NOISE_C, shape)
    return (CORNER_WARMTH_C * (x**2 + y**2) / 2).astype(np.float32), noise.astype(np.float32)


def _backdrop(
    levels: list[Any], to_frame: Matrix, size: Size, interpolation: int = cv2.INTER_LINEAR
) -> Any:
    picture, matrix = sharpest_level(levels, to_frame)
    return cv2.warpAffine(picture, matrix, size, flags=interpolation, borderMode=cv2.BORDER_REFLECT)


def _celsius(patch: Any, thing: SceneObject) -> Floats:
    return np.asarray(patch[..., 0] / np.float32(HEAT_STEPS) + np.float32(thing.celsius))


def _solid(patch: Any, alpha_channel: int) -> Any:
    return (cv2.extractChannel(patch, alpha_channel) > 127).view(np.uint8)
