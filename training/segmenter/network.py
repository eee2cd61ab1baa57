"""A small U-Net, guided by the frozen front of an ImageNet MobileNetV2.

The U-Net finds edges. MobileNet has seen real leaves, pots and floors, which renders cannot
show, and it looks at half the resolution. No layer fixes the picture's size.
"""

from typing import Any

import keras
import numpy as np
import tensorflow as tf
from keras import layers

from training.backbones import BACKBONES

Tensor = Any

# MobileNetV2's stages after the first: blocks, output maps and stride.
_STAGES = (2, 24, 2), (3, 32, 2), (4, 64, 2), (3, 96, 1)
_STEM = "conv_stem-bn1"


def build() -> keras.Model:
    """From `network_input`'s picture to a score for each pixel, positive on vegetation."""
    picture = keras.Input((None, None, 3))
    x = layers.Rescaling(1 / 64)(_halved(picture))
    quarter, eighth, sixteenth, _, smallest = _mobilenet(x)

    skips = [_conv(x, 16, kernel=2)]
    x = _conv(_conv(skips[0], 32, stride=2) + _guide(quarter, 32), 32)
    skips.append(x)
    x = _conv(_conv(x, 48, stride=2) + _guide(eighth, 48), 48)
    skips.append(x)
    x = _conv(_conv(x, 64, stride=2) + _guide(sixteenth, 64), 64)
    skips.append(x)
    x = _conv(_conv(x, 64, stride=2) + _guide(smallest, 64), 64)
    for skip in reversed(skips):
        maps = skip.shape[-1]
        x = _conv(_doubled(_conv(x, 4 * maps, kernel=1, activation=None)) + skip, maps)
    return keras.Model(picture, _doubled(layers.Conv2D(4, 1)(x)))


def _conv(
    x: Tensor, maps: int, kernel: int = 3, stride: int = 1, activation: str | None = "relu6"
) -> Tensor:
    # relu6 bounds every activation, which keeps int8 steps fine.
    return layers.Conv2D(
        maps,
        kernel,
        stride,
        "same",
        activation=activation,
        kernel_initializer="he_normal" if activation else "lecun_normal",
    )(x)


def _guide(features: Tensor, maps: int) -> Tensor:
    return _conv(layers.Rescaling(1 / 16)(features), maps, kernel=1, activation=None)


def _halved(x: Tensor) -> Tensor:
    """Four pixels as one. The runtime keeps a pointer for each tap of a kernel at each pixel."""
    shape = None, None, x.shape[-1] * 4
    return layers.Lambda(lambda maps: tf.nn.space_to_depth(maps, 2), output_shape=shape)(x)


def _doubled(x: Tensor) -> Tensor:
    shape = None, None, x.shape[-1] // 4
    return layers.Lambda(lambda maps: tf.nn.depth_to_space(maps, 2), output_shape=shape)(x)


def _mobilenet(x: Tensor) -> list[Tensor]:
    """Each stage's output. A layer's name gives timm's convolution and its normalisation."""

    def conv(x: Tensor, name: str, maps: int, activation: str | None = None) -> Tensor:
        return layers.Conv2D(maps, 1, activation=activation, name=name, trainable=False)(x)

    def depthwise(x: Tensor, name: str, stride: int) -> Tensor:
        settings = {"activation": "relu6", "name": name, "trainable": False}
        return layers.DepthwiseConv2D(3, stride, "same", **settings)(x)

    stem = layers.Conv2D(32, 3, 2, "same", activation="relu6", name=_STEM, trainable=False)
    x = stem(x)
    x = depthwise(x, "blocks.0.0.conv_dw-bn1", 1)
    x = conv(x, "blocks.0.0.conv_pw-bn2", 16)
    outputs = [x]
    for stage, (blocks, maps, stride) in enumerate(_STAGES, 1):
        for block in range(blocks):
            name = f"blocks.{stage}.{block}"
            y = conv(x, f"{name}.conv_pw-bn1", 6 * x.shape[-1], "relu6")
            y = depthwise(y, f"{name}.conv_dw-bn2", 1 if block else stride)
            y = conv(y, f"{name}.conv_pwl-bn3", maps)
            x = x + y if block else y
        outputs.append(x)
    return outputs


def load_imagenet(model: keras.Model) -> None:
    """Fill the frozen layers, each normalisation folded into its convolution."""
    with BACKBONES["mobilenet"].open_weights() as file:
        for layer in model.layers:
            if not layer.non_trainable_weights:
                continue
            conv, norm = layer.name.split("-")
            block = conv[: conv.rfind(".") + 1]
            gain, shift, mean, variance = (
                file.get_tensor(f"{block}{norm}.{part}")
                for part in ("weight", "bias", "running_mean", "running_var")
            )
            gain = gain / np.sqrt(variance + 1e-5)
            kernel = file.get_tensor(f"{conv}.weight").transpose(2, 3, 1, 0) * gain
            if layer.name == _STEM:  # to blue, green, red, and averaging 2 x 2 pixels
                kernel = np.tile(kernel[:, :, ::-1], (4, 1)) / 4
            layer.set_weights([kernel.reshape(layer.kernel.shape), shift - mean * gain])
