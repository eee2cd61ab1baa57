"""The training step, and the int8 file."""

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf

from edge.vision.segment import sealed
from training.export import to_int8
from training.segmenter.optimiser import Muon
from training.segmenter.render.textures import Field


def trainer(model: keras.Model) -> Callable[[Field, Field, float], Any]:
    """A function of inputs, targets and learning rate that takes one step and gives the loss."""
    optimiser = Muon(model.trainable_variables)

    def step(inputs: Any, targets: Any, rate: Any) -> Any:
        with tf.GradientTape() as tape:
            loss = _loss(model(inputs), targets)
        optimiser.apply(tape.gradient(loss, model.trainable_variables), rate)
        return loss

    signature = [tf.TensorSpec((None, None, None, maps)) for maps in (3, 1)] + [tf.TensorSpec(())]
    compiled: Callable[[Field, Field, float], Any] = tf.function(step, signature, autograph=False)
    return compiled


def _loss(scores: Any, targets: Any) -> Any:
    """Cross-entropy, and each picture's overlap so that a seedling counts as much as a bush."""
    entropy = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(targets, scores))
    wrong = tf.reduce_mean(tf.abs(tf.sigmoid(scores) - targets), (1, 2, 3))
    covered = tf.reduce_mean(targets, (1, 2, 3))
    return 3 * entropy + tf.reduce_mean(wrong / (covered + wrong / 2 + 0.02))


def learning_rate(step: int, steps: int, peak: float) -> float:
    """A short warm-up, then a straight line down to nothing."""
    return peak * min((step + 1) / min(100, steps / 10), 1 - step / steps)


def export(model: keras.Model, inputs: Field) -> bytes:
    """`inputs` is a batch that sets the ranges of the activations."""
    # With both extremes present the input's scale is one, so int8 pixels go in as they are.
    extremes = inputs[0].copy()
    extremes[0, :2] = [[-128], [127]]
    return sealed(to_int8(model, [[picture] for picture in (extremes, *inputs)]))
