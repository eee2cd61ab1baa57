"""One training run, from photos and renders to an int8 file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np

from edge.cli.running import progress
from edge.vision.segment import load_segmenter
from training.segmenter import fit, network, weights
from training.segmenter.batches import batch
from training.segmenter.render.benches import simulated_bench
from training.segmenter.render.scenes import Scenes
from training.segmenter.render.textures import Field

_MOST_RENDERS = 4000  # 1.7 GB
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
    renders = _render(photos, min(_MOST_RENDERS, 8 + plan.steps // 2), plan.seed)

    rng, take_step = np.random.default_rng(plan.seed), fit.trainer(model)
    with progress("Training", plan.steps) as advance:
        for step in range(plan.steps):
            rate = fit.learning_rate(step, plan.steps, plan.rate)
            take_step(*batch(rng, renders, photos, plan.photo_share), rate)
            if (plan.steps - 1 - step) % _CHECKPOINT_STEPS == 0:
                weights.save(model, out.with_suffix(".npz"))
            advance()

    samples, _ = batch(rng, renders, photos, plan.photo_share, shape=(96, 192))
    unfinished = out.with_suffix(".part")
    unfinished.write_bytes(fit.export(model, samples))
    unfinished.replace(out)
    load_segmenter.cache_clear()


def _render(photos: Sequence[Field], count: int, seed: int) -> list[Field]:
    scenes, renders = Scenes(photos), []
    with progress("Rendering", count) as advance:
        for index in range(count):
            draw = scenes.draw if index % _BENCH_EVERY else simulated_bench
            renders.append(draw(np.random.default_rng([seed, index])))
            advance()
    return renders
