"""Random fields and colours. Colours are blue, green, red in 0..1."""

import colorsys
import functools
from collections.abc import Sequence
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Field = NDArray[Any]
T = TypeVar("T")
Span = tuple[float, float]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def colour(rng: Generator, degrees: Span, saturation: Span, value: Span) -> Field:
    hue = rng.uniform(*degrees) / 360 % 1
    rgb = colorsys.hsv_to_rgb(hue, rng.uniform(*saturation), rng.uniform(*value))
    return np.array(rgb[::-1], np.float32)


@functools.cache
def _tile(slope: float) -> Field:
    frequency = np.hypot(np.fft.fftfreq(512)[:, None], np.fft.rfftfreq(512))
    white = np.fft.rfft2(np.random.default_rng(0).normal(size=(512, 512)))
    tile = np.fft.irfft2(white * (frequency**2 + 1 / 100**2) ** (-slope / 2))
    return np.asarray((tile - tile.mean()) / tile.std(), np.float32)


def sample(
    rng: Generator, tile: Field, shape: tuple[int, ...], zoom: float, stretch: float = 1
) -> Field:
    """A randomly placed and turned view of a tile that is mirrored without end."""
    view: Field = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), 1 / zoom)
    view[0] /= stretch
    view[:, 2] = rng.uniform(0, 512, 2)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    size = shape[1], shape[0]
    return cv2.warpAffine(tile, view, size, flags=flags, borderMode=cv2.BORDER_REFLECT)


def noise(
    rng: Generator, shape: tuple[int, ...], size: float, slope: float = 1.5, stretch: float = 1
) -> Field:
    """Unit noise with features of about `size` pixels. A lower slope is rougher."""
    return sample(rng, _tile(slope), shape, size / 25, stretch)


def step(field: Field, softness: float = 1) -> Field:
    """0 where the field is well below zero, 1 where it is well above."""
    stepped: Field = np.clip(field / softness + 0.5, 0, 1)
    return stepped


def mix(under: Field, over: Field, share: Field) -> Field:
    mixed: Field = under + (over - under) * share[..., None]
    return mixed


def blur(field: Field, sigma: float) -> Field:
    if sigma > 3:
        width = int(sigma * 2.4) | 1
        return cv2.blur(cv2.blur(field, (width, width)), (width, width))
    return cv2.GaussianBlur(field, (0, 0), sigma)


def grid(height: int, width: int) -> tuple[Field, Field]:
    """A row of x and a column of y, each from -1 to 1."""
    x = np.linspace(-1, 1, width, dtype=np.float32)[None]
    return x, np.linspace(-1, 1, height, dtype=np.float32)[:, None]
