"""One training run, from photos and renders to an int8 file."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from edge.core.terminal import progress
from edge.recordings.files import write_atomically
from edge.vision.segment import load_segmenter
from training.segmenter import fit, network, weights
from training.segmenter.batches import batch
from training.segmenter.render.benches import simulated_bench
from training.segmenter.render.scenes import Scenes
from training.segmenter.render.textures import Field

_MOST_RENDERS = 4000  # 1.7 GB
_STEPS_PER_RENDER = 2  # past the most, a new render replaces the oldest
_BENCH_EVERY = 14
_CHECKPOINT_STEPS = 500


@dataclass(frozen=True)
class Plan:
    start: Path | None  # weights to go on from; None starts from ImageNet's alone
    steps: int
    rate: float
    photo_share: float
    seed: int


def train(plan: Plan, photos: Sequence[Field], out: Path) -> None:
    """Write `out`, and beside it a .npz of float weights that is kept up to date on the way."""
    keras.utils.set_random_seed(plan.seed)
    model = network.build()
    if plan.start:
        weights.load(model, plan.start)
    else:
        network.load_imagenet(model)
    fresh = _renders(photos, plan.seed)
    renders = _first(fresh, min(_MOST_RENDERS, 8 + plan.steps // _STEPS_PER_RENDER))

    rng, take_step = np.random.default_rng(plan.seed), fit.trainer(model)
    with progress("Training", plan.steps) as advance:
        for step in range(plan.steps):
            made, pause = divmod(step, _STEPS_PER_RENDER)
            if made >= _MOST_RENDERS and not pause:
                renders[made % _MOST_RENDERS] = next(fresh)
            rate = fit.learning_rate(step, plan.steps, plan.rate)
            take_step(*batch(rng, renders, photos, plan.photo_share), rate)
            if (plan.steps - 1 - step) % _CHECKPOINT_STEPS == 0:
                weights.save(model, out.with_suffix(".npz"))
            advance()

    samples, _ = batch(rng, renders, photos, plan.photo_share, shape=(96, 192))
    write_atomically(out, fit.export(model, samples))
    load_segmenter.cache_clear()


def _renders(photos: Sequence[Field], seed: int) -> Iterator[Field]:
    scenes = Scenes(photos)
    for index in itertools.count():
        draw = scenes.draw if index % _BENCH_EVERY else simulated_bench
        yield draw(np.random.default_rng([seed, index]))


def _first(fresh: Iterator[Field], count: int) -> list[Field]:
    renders = []
    with progress("Rendering", count) as advance:
        for render in itertools.islice(fresh, count):
            renders.append(render)
            advance()
    return renders
