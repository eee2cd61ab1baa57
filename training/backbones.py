"""ImageNet networks in Keras, with the weights that timm publishes on Hugging Face.

Only each network's wiring is written here: the sizes of its layers come from the weights.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import keras
from huggingface_hub import hf_hub_download
from keras import layers
from safetensors import safe_open

from edge.core.errors import EdgeError

Tensor = Any


class _Weights:
    """Makes Keras layers from a file in PyTorch's layout."""

    def __init__(self, file: Any, norm_epsilon: float) -> None:
        self.read, self.names, self.norm_epsilon = file.get_tensor, set(file.keys()), norm_epsilon

    def conv(self, x: Tensor, name: str, stride: int = 1, padded: bool = True) -> Tensor:
        kernel = self.read(f"{name}.weight")
        maps, inputs, height, width = kernel.shape
        bias = [self.read(f"{name}.bias")] if f"{name}.bias" in self.names else []
        if padded and stride > 1:  # PyTorch pads both sides; Keras's "same" would pad only one
            x, padded = layers.ZeroPadding2D((height // 2, width // 2))(x), False
        settings = {
            "kernel_size": (height, width),
            "strides": stride,
            "padding": "same" if padded else "valid",
            "use_bias": bool(bias),
        }
        if inputs == 1:
            layer, kernel = layers.DepthwiseConv2D(**settings), kernel.transpose(2, 3, 0, 1)
        else:
            layer, kernel = layers.Conv2D(maps, **settings), kernel.transpose(2, 3, 1, 0)
        x = layer(x)
        layer.set_weights([kernel, *bias])
        return x

    def norm(self, x: Tensor, name: str) -> Tensor:
        # Frozen even while fine-tuning: a trial's batches are too alike to estimate statistics.
        layer = layers.BatchNormalization(epsilon=self.norm_epsilon, trainable=False)
        x = layer(x)
        parts = "weight", "bias", "running_mean", "running_var"
        layer.set_weights([self.read(f"{name}.{part}") for part in parts])
        return x


def _vgg16(x: Tensor, weights: _Weights) -> Tensor:
    for block in (0, 2), (5, 7), (10, 12, 14), (17, 19, 21), (24, 26, 28):
        for index in block:
            x = layers.ReLU()(weights.conv(x, f"features.{index}"))
        x = layers.MaxPooling2D()(x)
    return x


def _mobilenet_v2(x: Tensor, weights: _Weights) -> Tensor:
    def unit(x: Tensor, conv: str, norm: str, stride: int = 1) -> Tensor:
        return layers.ReLU(6)(weights.norm(weights.conv(x, conv, stride), norm))

    x = unit(x, "conv_stem", "bn1", 2)
    x = unit(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1")
    x = weights.norm(weights.conv(x, "blocks.0.0.conv_pw"), "blocks.0.0.bn2")
    for stage, (blocks, stride) in enumerate([(2, 2), (3, 2), (4, 2), (3, 1), (3, 2), (1, 1)], 1):
        for block in range(blocks):
            name = f"blocks.{stage}.{block}"
            y = unit(x, f"{name}.conv_pw", f"{name}.bn1")
            y = unit(y, f"{name}.conv_dw", f"{name}.bn2", 1 if block else stride)
            y = weights.norm(weights.conv(y, f"{name}.conv_pwl"), f"{name}.bn3")
            x = x + y if block else y
    return unit(x, "conv_head", "bn2")


def _inception_v3(x: Tensor, weights: _Weights) -> Tensor:
    def unit(x: Tensor, name: str, stride: int = 1, padded: bool = True) -> Tensor:
        x = weights.conv(x, f"{name}.conv", stride, padded and stride == 1)
        return layers.ReLU()(weights.norm(x, f"{name}.bn"))

    def branch(x: Tensor, name: str, stride: int = 1) -> list[Tensor]:
        """One unit or a numbered chain. The last has the stride, or forks into an a and a b."""
        numbered = (f"{name}_{number}" for number in count(1))
        chain = list(takewhile(lambda step: f"{step}.conv.weight" in weights.names, numbered))
        *first, last = chain or [name]
        for step in first:
            x = unit(x, step)
        x = unit(x, last, stride)
        fork = f"{name}_{len(chain) + 1}"
        if f"{fork}a.conv.weight" in weights.names:
            return [unit(x, f"{fork}a"), unit(x, f"{fork}b")]
        return [x]

    def mixed(x: Tensor, block: str, branches: list[str], stride: int = 1) -> Tensor:
        parts = [y for name in branches for y in branch(x, f"Mixed_{block}.branch{name}", stride)]
        if stride > 1:
            pooled = layers.MaxPooling2D(3, 2)(x)
        else:  # PyTorch counts the padding in the average
            pooled = layers.AveragePooling2D(3, 1)(layers.ZeroPadding2D(1)(x))
            pooled = unit(pooled, f"Mixed_{block}.branch_pool")
        return layers.Concatenate()([*parts, pooled])

    x = unit(unit(unit(x, "Conv2d_1a_3x3", 2), "Conv2d_2a_3x3", padded=False), "Conv2d_2b_3x3")
    x = unit(layers.MaxPooling2D(3, 2)(x), "Conv2d_3b_1x1")
    x = layers.MaxPooling2D(3, 2)(unit(x, "Conv2d_4a_3x3", padded=False))
    for block in "5b", "5c", "5d":
        x = mixed(x, block, ["1x1", "5x5", "3x3dbl"])
    x = mixed(x, "6a", ["3x3", "3x3dbl"], stride=2)
    for block in "6b", "6c", "6d", "6e":
        x = mixed(x, block, ["1x1", "7x7", "7x7dbl"])
    x = mixed(x, "7a", ["3x3", "7x7x3"], stride=2)
    for block in "7b", "7c":
        x = mixed(x, block, ["1x1", "3x3", "3x3dbl"])
    return x


@dataclass(frozen=True)
class Backbone:
    repository: str
    wiring: Callable[[Tensor, _Weights], Tensor]
    smallest_side: int = 32
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)
    norm_epsilon: float = 1e-5

    def open_weights(self) -> Any:
        try:
            return safe_open(hf_hub_download(self.repository, "model.safetensors"), "numpy")
        except OSError as error:
            raise EdgeError(
                f"the ImageNet weights {self.repository} could not be fetched from Hugging Face; "
                f"the first use needs the internet ({error})"
            ) from error

    def build(self, width: int, height: int) -> keras.Model:
        """From red, green and blue in 0..255 to the last feature maps."""
        picture = keras.Input((height, width, 3))
        x = layers.Rescaling(
            [1 / (255 * deviation) for deviation in self.deviation],
            [-mean / deviation for mean, deviation in zip(self.mean, self.deviation, strict=True)],
        )(picture)
        with self.open_weights() as file:
            return keras.Model(picture, self.wiring(x, _Weights(file, self.norm_epsilon)))

    def pooled(self, picture: Tensor) -> Tensor:
        """The mean features of a picture in OpenCV's blue, green, red order."""
        _, height, width, _ = picture.shape
        return layers.GlobalAveragePooling2D()(self.build(width, height)(picture[..., ::-1]))


BACKBONES = {
    "mobilenet": Backbone("timm/mobilenetv2_100.ra_in1k", _mobilenet_v2),
    "vgg16": Backbone("timm/vgg16.tv_in1k", _vgg16),
    "inception": Backbone(
        "timm/inception_v3.tv_in1k", _inception_v3, 75, (0.5,) * 3, (0.5,) * 3, norm_epsilon=1e-3
    ),
}
