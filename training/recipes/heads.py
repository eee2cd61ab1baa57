"""The default recipe's head: from a plant's last days to a probability for each class."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import keras
import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats
from edge.stress.models.tabular_features import (
    LIMIT,
    Measure,
    Measures,
    Scale,
    TabularFeatures,
    filled,
    with_presence,
)
from training.loop import Batch, Examples, Schedule, train_network
from training.recipes.decomposition import Components
from training.recipes.sequences import synthesise_sequences

SEQUENCES_PER_EPOCH = 25_600
SCHEDULE = Schedule(epochs=16, batch_size=256)
_MIN_COVERAGE = 0.8  # a measure is used if this share of the samples has it


def choose_tabular_features(
    samples: Sequence[Measures], names: Sequence[Measure], days: int
) -> TabularFeatures | None:
    scales = {}
    for name in names:
        values = [found[name] for found in samples if name in found]
        if len(values) >= _MIN_COVERAGE * len(samples) and (std := round(float(np.std(values)), 4)):
            scales[name] = Scale(round(float(np.mean(values)), 4), std)
    return TabularFeatures(days, scales) if scales else None


def head_inputs(tables: Floats, picture_days: int) -> list[Floats]:
    """Split sequences, whose first measure is the picture's score, as the Pi will give them."""
    scores = filled(tables[:, -picture_days:, :1]).clip(-LIMIT, LIMIT)
    return [scores, with_presence(tables[..., 1:])] if tables.shape[-1] > 1 else [scores]


def train_head(
    name: str,
    parts: Components,
    days: int,
    picture_days: int,
    recovers: bool,
    folder: Path,
    seed: int,
) -> tuple[Any, list[list[Floats]], float]:
    """The network, samples of its inputs, and its accuracy on new sequences."""

    def batch(rows: NDArray[np.int_], random: np.random.Generator) -> Batch:
        tables, labels = synthesise_sequences(parts, len(rows), days, recovers, random)
        return head_inputs(tables, picture_days), labels

    typical, labels = batch(np.arange(2000), np.random.default_rng([seed, SCHEDULE.epochs]))
    inputs = [keras.Input(part.shape[1:]) for part in typical]
    x = keras.layers.Concatenate()([keras.layers.Flatten()(part) for part in inputs])
    x = keras.layers.Dense(64, activation="relu")(x)
    x = keras.layers.Dense(32, activation="relu")(x)
    shares = keras.layers.Dense(len(parts.effect), activation="softmax")(x)
    head = keras.Model(inputs, shares, name=name)
    steps = SCHEDULE.epochs * SEQUENCES_PER_EPOCH // SCHEDULE.batch_size
    rate = keras.optimizers.schedules.CosineDecay(8e-3, steps)
    head.compile(keras.optimizers.AdamW(rate, weight_decay=0.05), "sparse_categorical_crossentropy")
    sequences = Examples(SEQUENCES_PER_EPOCH, batch)
    train_network(head, sequences, None, SCHEDULE, folder / f"{name}.npz", seed)
    accuracy = float(np.mean(np.argmax(head(typical), axis=1) == labels))
    return head, [list(sample) for sample in zip(*typical, strict=True)], accuracy
