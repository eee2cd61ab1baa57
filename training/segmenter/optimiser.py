"""Muon (Jordan et al. 2024): momentum whose every direction takes the same size of step."""

from collections.abc import Sequence
from typing import Any

import tensorflow as tf

_MOMENTUM = 0.92
_DECAY = 0.02
_BIAS_RATE = 0.1


class Muon:
    def __init__(self, weights: Sequence[Any]) -> None:
        self._weights = weights
        self._momenta = [tf.Variable(tf.zeros(weight.shape)) for weight in weights]

    def apply(self, gradients: Sequence[Any], rate: Any) -> None:
        gradients, _ = tf.clip_by_global_norm(gradients, 1.0)
        for weight, momentum, gradient in zip(self._weights, self._momenta, gradients, strict=True):
            direction = gradient + _MOMENTUM * momentum.assign(_MOMENTUM * momentum + gradient)
            if len(weight.shape) == 1:
                size = tf.sqrt(tf.reduce_mean(direction**2)) + 1e-12
                weight.assign_sub(rate * _BIAS_RATE * direction / size)
            else:
                weight.assign_sub(rate * (_orthogonalised(direction) + _DECAY * weight))


def _orthogonalised(kernel: Any) -> Any:
    """Newton-Schulz steps push every singular value towards one."""
    x = tf.reshape(kernel, (-1, kernel.shape[-1]))
    x /= tf.norm(x) + 1e-12
    tall = x.shape[0] > x.shape[1]
    for _ in range(5):
        gram = tf.matmul(x, x, transpose_a=tall, transpose_b=not tall)
        factor = -4.775 * gram + 2.0315 * gram @ gram
        x = 3.4445 * x + (x @ factor if tall else factor @ x)
    return tf.reshape(x, kernel.shape)
