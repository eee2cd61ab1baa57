"""The default recipe's encoder: a shallow network that gives one picture a stress score."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import keras
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats, Pixels
from training.loop import Batch, Examples, Schedule, train_network

BATCH_SIZE = 32
PATCH_SIDE = 96  # a canopy looks alike all over, so patches teach as much for less


def build_encoder(name: str, channels: int, widths: Sequence[int]) -> Any:
    picture = keras.Input((None, None, channels))
    x = keras.layers.Rescaling(1 / 64, -2)(picture)
    for width in widths:
        x = keras.layers.Conv2D(width, 3, strides=2, padding="same", use_bias=False)(x)
        x = keras.layers.ReLU()(keras.layers.BatchNormalization(momentum=0.9)(x))
    score = keras.layers.Dense(1)(keras.layers.GlobalAveragePooling2D()(x))
    return keras.Model(picture, score, name=name)


def train_encoder(
    encoder: Any,
    pictures: Sequence[Pixels],
    targets: Floats,
    canopy: bool,
    epochs: int,
    checkpoint: Path,
    seed: int,
) -> None:
    """Regress on the class's rank, so that a near miss costs less than a far one."""
    _, target, counts = np.unique(targets, return_inverse=True, return_counts=True)
    chances = counts[target] ** -0.5  # rare classes come up more often
    augment = _patch if canopy else _rotated

    def batch(rows: NDArray[np.int_], random: np.random.Generator) -> Batch:
        drawn = random.choice(len(pictures), BATCH_SIZE, p=chances / chances.sum())
        return np.stack([augment(pictures[row], random) for row in drawn]), targets[drawn]

    steps = epochs * math.ceil(len(pictures) / BATCH_SIZE)
    rate = keras.optimizers.schedules.CosineDecay(
        4e-4, steps - steps // 10, warmup_target=4e-3, warmup_steps=steps // 10
    )
    encoder.compile(keras.optimizers.AdamW(rate, weight_decay=0.05), keras.losses.Huber(0.5))
    examples = Examples(len(pictures), batch)
    train_network(encoder, examples, None, Schedule(epochs, BATCH_SIZE), checkpoint, seed)


def scores(encoder: Any, pictures: Sequence[Pixels]) -> Floats:
    starts = range(0, len(pictures), BATCH_SIZE)
    batches = (np.array(pictures[start : start + BATCH_SIZE], np.float32) for start in starts)
    return np.concatenate([np.asarray(encoder(batch))[:, 0] for batch in batches])


def _rotated(picture: Pixels, random: np.random.Generator) -> Floats:
    """Any way round, but never larger or smaller: size is evidence."""
    side, centre = picture.shape[0], np.array(picture.shape[:2]) / 2
    centre += random.normal(0, side / 40, 2)
    rotated = _warped(picture, side, centre, random.uniform(0, 360), 1, random, cv2.BORDER_CONSTANT)
    return rotated * np.float32(random.lognormal(0, 0.05))


def _patch(picture: Pixels, random: np.random.Generator) -> Floats:
    """Near upright, because wilting leaves hang down."""
    scale, size = math.exp(random.uniform(-0.25, 0.25)), np.array(picture.shape[1::-1])
    centre = size / 2 + random.uniform(-1, 1, 2) * np.maximum(size - PATCH_SIDE * scale, 0) / 2
    degrees = random.uniform(-10, 10)
    patch = _warped(picture, PATCH_SIDE, centre, degrees, scale, random, cv2.BORDER_REFLECT)
    gain = random.lognormal(0, 0.1)
    return patch * np.float32(gain) + np.float32(128 * (1 - gain) + random.normal(0, 4))


def _warped(
    picture: Pixels,
    side: int,
    centre: NDArray[np.float64],
    degrees: float,
    scale: float,
    random: np.random.Generator,
    border: int,
) -> Floats:
    """A square about the centre, mirrored half the time."""
    turn = cv2.getRotationMatrix2D((0, 0), degrees, scale)[:, :2] * (random.choice((-1, 1)), 1)
    to_picture = np.column_stack([turn, centre - turn @ (side / 2, side / 2)])
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    square = cv2.warpAffine(picture, to_picture, (side, side), flags=flags, borderMode=border)
    return square.reshape(side, side, -1).astype(np.float32)
