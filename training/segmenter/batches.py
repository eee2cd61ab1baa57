"""Draws training batches from renders and from real photos."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from edge.vision.segment import network_input
from training.segmenter.augment import crop, photograph
from training.segmenter.render.textures import Field, pick

# Crops a batch, and their side. Small ones teach more for the time; large ones teach context.
_SHAPES = (11, 160), (8, 192), (3, 288)


def batch(
    rng: Generator,
    renders: Sequence[Field],
    photos: Sequence[Field],
    photo_share: float,
    shape: tuple[int, int] | None = None,
) -> tuple[Field, Field]:
    """Network inputs, and each pixel's share of vegetation."""
    count, side = shape or pick(rng, _SHAPES)
    inputs, targets = [], []
    for _ in range(count):
        real = bool(photos) and rng.random() < photo_share
        pool = photos if real else renders
        square = crop(rng, pick(rng, pool), side)
        inputs.append(network_input(photograph(rng, square[..., :3].copy(), 0.3 if real else 1)))
        targets.append(square[..., 3:])
    return np.array(inputs, np.float32), np.array(targets, np.float32) / 255
