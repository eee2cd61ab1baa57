"""The training loop that every recipe shares: seeded, resumable, and keeping its best epoch.

Not `Model.fit` with callbacks: after a resume, BackupAndRestore ends with other weights (it drops
dropout's seed state) and EarlyStopping forgets its best epoch. `fit` also turns an InputError from
a batch into a TensorFlow error.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.core.terminal import note, progress
from edge.recordings.files import replacing

Batch = tuple[Any, NDArray[Any]]  # the network's inputs, and its targets


@dataclass(frozen=True)
class Examples:
    count: int
    # Makes the batch with these row numbers. Augmentation draws only on the generator given.
    batch: Callable[[NDArray[np.int_], np.random.Generator], Batch]


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int
    patience: int | None = None  # epochs without a lower validation loss before stopping


def train_network(
    network: Any,
    train: Examples,
    validation: Examples | None,
    schedule: Schedule,
    checkpoint: Path,
    seed: int,
) -> None:
    """Leave a compiled Keras network at its best epoch, or with no validation at its last.

    An interrupted run goes on from `checkpoint`, and ends with the weights it would have had.
    """
    network.optimizer.build(network.trainable_variables)
    state = network.variables + network.optimizer.variables
    losses: list[float] = []
    best = network.get_weights()
    if checkpoint.exists():
        losses, best = _restore(checkpoint, state)
        note(f"{checkpoint.stem}: resuming after epoch {len(losses)}")
    with progress(f"Training {checkpoint.stem}", schedule.epochs - len(losses)) as step:
        while len(losses) < schedule.epochs and not _stalled(losses, schedule.patience):
            random = np.random.default_rng([seed, len(losses)])
            for rows in _batches(random.permutation(train.count), schedule.batch_size):
                network.train_on_batch(*train.batch(rows, random))
            losses.append(_loss(network, validation, schedule.batch_size) if validation else 0)
            if losses[-1] <= min(losses):
                best = network.get_weights()
            _save(checkpoint, state, losses, best)
            step()
    network.set_weights(best)
    outcome = f", least validation loss {min(losses):.3f}" if validation else ""
    note(f"{checkpoint.stem}: {len(losses)} epochs{outcome}")


def _batches(rows: NDArray[np.int_], size: int) -> list[NDArray[np.int_]]:
    """Even batches, as a last one of a few rows would upset batch normalisation."""
    return np.array_split(rows, math.ceil(len(rows) / size))


def _stalled(losses: list[float], patience: int | None) -> bool:
    return bool(losses and patience and len(losses) - 1 - np.argmin(losses) >= patience)


def _loss(network: Any, examples: Examples, batch_size: int) -> float:
    random, total = np.random.default_rng(0), 0.0
    for rows in _batches(np.arange(examples.count), batch_size):
        network.reset_metrics()
        batch = examples.batch(rows, random)
        total += len(rows) * float(network.test_on_batch(*batch, return_dict=True)["loss"])
    return total / examples.count


def _save(path: Path, state: list[Any], losses: list[float], best: list[NDArray[Any]]) -> None:
    with replacing(path) as file:
        np.savez(file, np.array(losses), *(variable.numpy() for variable in state), *best)


def _restore(path: Path, state: list[Any]) -> tuple[list[float], list[NDArray[Any]]]:
    with np.load(path) as saved:
        losses, *arrays = saved.values()
    for variable, values in zip(state, arrays, strict=False):
        variable.assign(values)
    return losses.tolist(), arrays[len(state) :]
