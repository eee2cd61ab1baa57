"""What plants stand on: soils, floors, sheets and boards."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from training.segmenter.render.textures import (
    Field,
    blur,
    colour,
    grid,
    log_uniform,
    mix,
    noise,
    pick,
    sample,
    step,
)


def earth_colour(rng: Generator) -> Field:
    if rng.random() < 0.3:
        return colour(rng, (0, 60), (0.05, 0.5), (0.06, 0.28))
    if rng.random() < 0.25:
        return colour(rng, (40, 58), (0.12, 0.42), (0.35, 0.9))
    return colour(rng, (12, 48), (0.05, 0.55), (0.22, 0.8))


def plastic_colour(rng: Generator) -> Field:
    return colour(
        rng,
        *(
            ((0, 360), (0, 0.25), (0.03, 0.22)),
            ((0, 360), (0, 0.25), (0.03, 0.22)),
            ((0, 360), (0, 0.08), (0.3, 1)),
            ((0, 360), (0, 0.08), (0.8, 1)),
            ((5, 35), (0.45, 0.8), (0.25, 0.85)),
            ((0, 360), (0.3, 1), (0.15, 0.95)),
            ((185, 240), (0.3, 1), (0.15, 0.9)),
            ((110, 185), (0.35, 0.95), (0.12, 0.7)),
        )[rng.integers(8)],
    )


def soil(rng: Generator, side: int, real_soils: Sequence[Field]) -> Field:
    shape = side, side
    if real_soils and rng.random() < 0.5:
        real = sample(rng, pick(rng, real_soils), shape, log_uniform(rng, 0.45, 1.4))
        contrast = log_uniform(rng, 0.7, 1.8)
        paint = (real / (real.mean((0, 1)) + 0.01)) ** contrast * earth_colour(rng)
    else:
        paint = earth_colour(rng) * _clods(rng, shape)[..., None]
        for _ in range(2):
            tint = rng.normal(0, 0.025, 3).astype(np.float32)
            paint = paint * (1 + noise(rng, shape, log_uniform(rng, 5, 90), 1)[..., None] * tint)
    if rng.random() < 0.4:  # perlite, grit or fertiliser
        grains = step(noise(rng, shape, log_uniform(rng, 3, 14), 3) - rng.uniform(1.2, 2.6), 0.4)
        paint = mix(paint, colour(rng, (20, 60), (0, 0.4), (0.45, 1)), grains)
    if rng.random() < 0.15:
        paint = _algae(rng, paint)
    result: Field = paint
    return result


def _clods(rng: Generator, shape: tuple[int, int]) -> Field:
    size = log_uniform(rng, 6, 50)
    height = np.abs(noise(rng, shape, size, 2)) + 0.4 * np.abs(noise(rng, shape, size / 3, 2))
    slope = height - np.roll(height, rng.integers(1, 4, 2), (0, 1))
    harshness = log_uniform(rng, 0.15, 0.9)
    hollows = step(blur(height, size / 4) - height - rng.uniform(0.2, 0.6), 0.35)
    grit = noise(rng, shape, 30, 0.5) * log_uniform(rng, 0.03, 0.2)
    light = 1 + np.tanh(slope / slope.std()) * harshness * 0.5 + grit
    shade: Field = np.maximum(light * (1 - hollows * harshness), 0.03)
    return shade


def _algae(rng: Generator, paint: Field) -> Field:
    """A green film: it has no outline, and the ground's texture shows through it."""
    shape = paint.shape[:2]
    field = noise(rng, shape, log_uniform(rng, 40, 220), 1.5) + noise(rng, shape, 25, 0.5) * 0.45
    film = colour(rng, (58, 170), (0.2, 0.7), (0.6, 1))
    share = step(field - rng.uniform(0, 1.3), log_uniform(rng, 1, 4)) * rng.uniform(0.4, 1)
    return mix(paint, paint.mean(2, keepdims=True) * film * 1.1, share)


def concrete(rng: Generator, side: int) -> Field:
    shape = side, side
    mottle = noise(rng, shape, log_uniform(rng, 20, 120), 1) * log_uniform(rng, 0.02, 0.14)
    paint = colour(rng, (0, 360), (0, 0.1), (0.3, 0.9)) * (1 + mottle[..., None])
    for _ in range(rng.integers(3)):
        field = noise(rng, shape, log_uniform(rng, 30, 200), 1.5) + noise(rng, shape, 25, 0.5) * 0.3
        stain = step(field - rng.uniform(0.3, 1.6), log_uniform(rng, 0.2, 2))
        stain = stain * rng.uniform(0.3, 0.9)
        paint = mix(paint, colour(rng, (-10, 45), (0.1, 0.55), (0.15, 0.6)), stain)
    return _algae(rng, paint) if rng.random() < 0.55 else paint


def sheet(rng: Generator, side: int, paint: Field) -> Field:
    """Paper, plastic, cloth or mesh."""
    shape = side, side
    shade = 1 + noise(
        rng, shape, log_uniform(rng, 80, 500), 3, log_uniform(rng, 1, 5)
    ) * log_uniform(rng, 0.005, 0.1)
    if rng.random() < 0.3:
        x, y = grid(*shape)
        pitch = side / log_uniform(rng, 1, 6)
        shade = shade * (1 + (np.sin(x * pitch) + np.sin(y * pitch)) * log_uniform(rng, 0.03, 0.3))
    if rng.random() < 0.3:
        shade = shade * (1 + noise(rng, shape, 25, 0.5) * log_uniform(rng, 0.02, 0.2))
    result: Field = paint * shade[..., None]
    return result


def wood(rng: Generator, side: int) -> Field:
    rings = noise(rng, (side, side), log_uniform(rng, 8, 40), 1, stretch=15)
    rings = rings * rng.uniform(0.04, 0.2)
    result: Field = colour(rng, (18, 45), (0.2, 0.65), (0.25, 0.9)) * (1 + rings[..., None])
    return result


def bare_soil(photo: Field) -> Field | None:
    """A real photo's ground, its plants patched over with other ground. None if too overgrown."""
    ground = photo[..., :3].copy()
    hidden = cv2.dilate(photo[..., 3], np.ones((7, 7), np.uint8)) > 0
    if hidden.mean() > 0.45:
        return None
    for shift in np.random.default_rng(0).integers(30, 300, (12, 2)):
        usable = hidden & ~np.roll(hidden, shift, (0, 1))
        ground[usable] = np.roll(ground, shift, (0, 1))[usable]
        hidden &= ~usable
    return ground.astype(np.float32) / 255
