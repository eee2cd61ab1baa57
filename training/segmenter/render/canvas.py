"""A picture and its mask, built up from the back. Everything drawn casts a shadow."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from training.segmenter.render.textures import Field, blur, log_uniform

SIDE = 320
Point = tuple[float, float]


def sprite(paint: Field, alpha: Field, is_plant: bool = False) -> Field:
    """Blue, green, red and vegetation, each times the opacity."""
    layers = np.empty((*alpha.shape, 4), np.float32)
    layers[..., :3] = paint * alpha[..., None]
    layers[..., 3] = alpha * is_plant
    return np.dstack([layers, alpha.astype(np.float32)])


class Canvas:
    def __init__(self, rng: Generator, ground: Field) -> None:
        """`ground` is blue, green, red and the share of vegetation."""
        self.rng = rng
        self.layers: Field = ground.astype(np.float32)
        self.sun = rng.normal(0, 0.8, 2)
        self.shadow_depth = rng.uniform(0.05, 0.75)
        self.shadow_softness = log_uniform(rng, 0.08, 1)

    def anywhere(self) -> Point:
        return self.rng.uniform(0, SIDE), self.rng.uniform(0, SIDE)

    def place(
        self,
        picture: Field,
        at: Point,
        angle: float,
        size: Point,
        height: float,
        tint: Field | float = 1,
        pivot: float = 0.5,
    ) -> None:
        """Draw a sprite `size` long and wide, turned about a point `pivot` along its length."""
        rows, columns = picture.shape[:2]
        cos, sin = math.cos(angle), math.sin(angle)
        turn = np.array([[cos, -sin], [sin, cos]]) * (size[0] / columns, size[1] / rows)
        shift = at - turn @ (columns * pivot, rows / 2)
        corners = np.array([[0, 0], [columns, 0], [0, rows], [columns, rows]]) @ turn.T + shift
        if window := self._window(corners, height):
            view = np.column_stack([turn, shift - (window[1].start, window[0].start)])
            extent = window[1].stop - window[1].start, window[0].stop - window[0].start
            layers: Field = cv2.warpAffine(picture[..., :4], view, extent)
            layers[..., :3] *= tint
            self._cover(window, layers, cv2.warpAffine(picture[..., 4], view, extent), height)

    def stroke(
        self, lines: Field, width: float, paint: Field, height: float, is_plant: bool = False
    ) -> None:
        """Draw round rods along `lines`, an array of line, point and x, y."""
        if window := self._window(lines.reshape(-1, 2), height, width):
            rows, columns = self.layers[window].shape[:2]
            doubled = np.zeros((rows * 2, columns * 2), np.uint8)
            points = ((lines - (window[1].start, window[0].start)) * 2).astype(np.int32)
            cv2.polylines(doubled, list(points), False, 255, max(1, round(width * 2)))
            alpha = cv2.resize(doubled, (columns, rows)).astype(np.float32) / 255
            slope = cv2.Sobel(blur(alpha, width / 3 + 0.1), -1, 1, 1 if width < 2 else 0)
            shade = 1 + slope * width * self.rng.uniform(-0.12, 0.12)
            self._cover(
                window, sprite(paint * shade[..., None], alpha, is_plant)[..., :4], alpha, height
            )

    def _window(self, points: Field, height: float, width: float = 0) -> tuple[slice, slice] | None:
        margin = 2 + width + 2 * height * self.shadow_softness
        fall = self.sun * height
        left, top = np.maximum(points.min(0) + np.minimum(fall, 0) - margin, 0).astype(int)
        right, bottom = np.minimum(points.max(0) + np.maximum(fall, 0) + margin, SIDE).astype(int)
        if right - left < 2 or bottom - top < 2:
            return None
        return slice(top, bottom), slice(left, right)

    def _cover(
        self, window: tuple[slice, slice], layers: Field, alpha: Field, height: float
    ) -> None:
        fall = np.column_stack([np.eye(2), self.sun * height])
        shadow = cv2.warpAffine(alpha, fall, alpha.shape[::-1])
        shadow = blur(shadow, height * self.shadow_softness + 0.3)
        uncovered = 1 - alpha
        lit = uncovered * (1 - self.shadow_depth * shadow)
        self.layers[window] = self.layers[window] * cv2.merge([lit, lit, lit, uncovered]) + layers


def along(start: Point, angle: float, distance: float) -> Point:
    return start[0] + distance * math.cos(angle), start[1] + distance * math.sin(angle)


def curve(rng: Generator, start: Point, end: Point, bend: float) -> Field:
    """One bowed line, as `Canvas.stroke` takes it."""
    t = np.linspace(0, 1, 9)[:, None]
    bow = rng.normal(0, bend * math.dist(start, end), 2)
    line: Field = (1 - t) * start + t * end + 4 * t * (1 - t) * bow
    return line[None]
