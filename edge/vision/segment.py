"""Tells vegetation from everything else, with a small int8 network."""

import functools
import math
import zlib
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.core.frames import Mask, Pixels
from edge.vision.interpreter import Network
from edge.vision.masks import resized

SHIPPED_MODEL = Path(__file__).parents[1] / "assets" / "segmenter.tflite"

_FORMAT = b"edge-capture segmenter 1"  # the number changes whenever `network_input` does
_LARGEST_FILE = 32 * 2**20
_STRIDE = 32  # the network halves the picture five times
_SMALLEST_AREA = 192 * 192
_LARGEST_AREA = 448 * 352  # a larger one costs more and finds no more
_LONGEST_SIDE = 2048
_LEVELS_PER_SCORE = 8
_LARGEST_GAIN = 4
_NATURAL_CAST = 1.2  # how far red or blue highlights exceed green ones in daylight
_TONES = np.arange(256, dtype=np.float32)[:, np.newaxis] / 255


def vegetation(pixels: Pixels, model: str | None = None) -> Mask:
    """Every leaf and stem in the picture, at the picture's size.

    `model` is a file from `edge-train segmenter`, to use in place of the shipped one.
    """
    height, width = pixels.shape[:2]
    working = at_working_size(pixels)
    rows, columns = working.shape[:2]
    padding = 0, -rows % _STRIDE, 0, -columns % _STRIDE
    padded = cv2.copyMakeBorder(network_input(working), *padding, cv2.BORDER_REFLECT)
    [scores] = load_segmenter(model)(padded)
    # As bytes around 127, which take a quarter of the memory at the picture's size.
    levels = cv2.addWeighted(scores, _LEVELS_PER_SCORE, scores, 0, 127.4, dtype=cv2.CV_8U)
    mask: Mask = cv2.resize(levels[:rows, :columns], (width, height)) > 127
    return mask


@functools.cache
def load_segmenter(model: str | None) -> Network:
    path = SHIPPED_MODEL if model is None else Path(model)
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE)
    except OSError as error:
        raise InputError(f"the segmenter {path} cannot be read: {error.strerror}") from error
    if content != sealed(content.rpartition(_FORMAT)[0]):
        raise InputError(
            f"{path} is not a whole .tflite file from this version of `edge-train segmenter`"
        )
    return Network(content)


def sealed(tflite: bytes) -> bytes:
    """A segmenter file: the network, then its format and checksum, which a runtime ignores."""
    return tflite + _FORMAT + zlib.crc32(tflite).to_bytes(4)


def network_input(pixels: Pixels) -> NDArray[np.int8]:
    """Even out the exposure, undo most of a grow light's cast, and lift the shadows."""
    stride = max(1, math.isqrt(pixels.size // 3 // 2000))
    samples = np.sort(pixels[::stride, ::stride].reshape(-1, 3), axis=0, kind="stable")
    highlights = samples[len(samples) * 98 // 100] / 255
    # Green sets the exposure, so a picture full of leaves is never balanced to grey.
    white = np.maximum(highlights / _NATURAL_CAST, max(highlights[1], 1 / _LARGEST_GAIN))
    curve = np.minimum(_TONES * 0.9 / white, 1) ** 0.7
    table = np.rint(curve * 255 - 128).astype(np.int8)
    return np.asarray(cv2.LUT(pixels, table[np.newaxis]), np.int8)


def at_working_size(pixels: Pixels) -> Pixels:
    """The picture as large as the network sees it."""
    height, width = pixels.shape[:2]
    area = height * width
    scale = math.sqrt(min(max(area, _SMALLEST_AREA), _LARGEST_AREA) / area)
    step = _STRIDE if scale < 1 else 1  # so that nothing is spent on padding
    width, height = (
        min(max(round(side * scale / step), 1) * step, _LONGEST_SIDE) for side in (width, height)
    )
    return resized(pixels, width, height)
