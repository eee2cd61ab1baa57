"""Shows a labelled picture as another camera, under other lamps, might have seen it."""

import cv2
import numpy as np
from numpy.random import Generator

from training.segmenter.render.textures import Field, log_uniform, noise

# Blue, green and red gains as the picture shows them at their strongest.
_LAMPS = np.array(
    [
        (1, 0.35, 1),  # magenta LEDs
        (0.7, 0.4, 1),  # red-heavy LEDs
        (1, 0.5, 0.6),  # blue-heavy LEDs
        (0.3, 0.72, 1),  # sodium
        (1, 0.85, 0.65),  # open shade
        (0.75, 1, 0.8),  # fluorescent tubes, or a green shade net
    ]
)


def crop(rng: Generator, picture: Field, side: int) -> Field:
    """A turned and zoomed square of a four-channel picture."""
    height, width = picture.shape[:2]
    if rng.random() < 0.35 and side <= min(height, width):  # as sharp as it came
        top, left = rng.integers(height - side + 1), rng.integers(width - side + 1)
        return np.rot90(picture[top : top + side, left : left + side], int(rng.integers(4)))
    span = min(side * log_uniform(rng, 0.65, 1.35), height, width)
    angle = rng.integers(4) * 90 + (rng.uniform(-45, 45) if rng.random() < 0.5 else 0)
    centre = rng.uniform(span / 2, (width - span / 2, height - span / 2))
    view: Field = cv2.getRotationMatrix2D(tuple(centre), float(angle), side / span)
    view[:, 2] += side / 2 - centre
    square = cv2.warpAffine(picture, view, (side, side), borderMode=cv2.BORDER_REFLECT)
    return cv2.flip(square, 1) if rng.random() < 0.5 else square


def photograph(rng: Generator, pixels: Field, strength: float) -> Field:
    """`strength` is 1 for a render, and less for a photo that has been through a camera."""
    if rng.random() < 0.7 * strength:
        pixels = cv2.GaussianBlur(pixels, (0, 0), log_uniform(rng, 0.4, 1.7))
    pixels = cv2.transform(pixels, _colour_matrix(rng, strength))
    if rng.random() < 0.25:
        amount = rng.uniform(0.3, 1.2)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.blur(pixels, (5, 5)), -amount, 0)
    pixels = cv2.LUT(pixels, _tone_curve(rng))
    if rng.random() < 0.7 * strength:
        grain: Field = cv2.merge([noise(rng, pixels.shape, log_uniform(rng, 20, 60), 0)] * 3)
        grain += cv2.resize(
            rng.standard_normal((len(pixels) // 4,) * 2 + (3,), np.float32), grain.shape[:2]
        ) * rng.uniform(0, 0.8)
        pixels = cv2.add(pixels, grain * log_uniform(rng, 0.6, 5), dtype=cv2.CV_8U)
    if rng.random() < 0.7:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 98))]
        pixels = np.asarray(cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], 1))
    return pixels


def _colour_matrix(rng: Generator, strength: float) -> Field:
    saturation = np.exp(rng.normal(0, 0.1 + 0.12 * strength))
    matrix = np.eye(3) * saturation + (1 - saturation) * np.array([0.2, 0.5, 0.3])
    crosstalk = rng.normal(0, 0.06 * strength, (3, 3))
    matrix += crosstalk - crosstalk.mean(1, keepdims=True)
    gains = np.exp(rng.normal(0, 0.01 + 0.025 * strength, 3))
    if rng.random() < 0.16 * strength:
        gains *= rng.choice(_LAMPS) ** rng.uniform(0.3, 1)
    exposure = (
        log_uniform(rng, 0.25, 2) if rng.random() < 0.25 * strength else log_uniform(rng, 0.75, 1.3)
    )
    result: Field = matrix * (gains * exposure)[:, None]
    return result


def _tone_curve(rng: Generator) -> Field:
    tones = np.linspace(0, 1, 256) ** np.exp(rng.normal(0.03, 0.18))
    tones += rng.uniform(-0.2, 0.6) * (tones * tones * (3 - 2 * tones) - tones)
    haze = log_uniform(rng, 0.02, 0.2) if rng.random() < 0.3 else 0
    curve: Field = np.rint((tones * (1 - haze) + haze) * 255).astype(np.uint8)
    return curve
