"""The small pictures that are kept of each plant on each day."""

import struct
import zlib
from typing import NamedTuple

import cv2
import numpy as np

from edge.core.frames import Floats, Mask, Pixels, PlantFrames, Thermal
from edge.vision.masks import approximate_quantiles, as_bytes
from edge.vision.overlay import photo_thumbnail, thumbnail

PHOTO_SIDE = 224
THERMAL_SIDE = 96

# A thermal thumbnail is this header, a deflated bit mask, and a grey JPEG from `low` to `high`.
_VERSION = 1
_HEADER = struct.Struct("<B?ffH")  # version, in degrees, low, high, the mask's length


class ThermalCrop(NamedTuple):
    thermal: Thermal
    mask: Mask


def thumbnails(frames: PlantFrames) -> tuple[bytes | None, bytes | None]:
    """An outlined JPEG, and a thermal crop that keeps its degrees."""
    photo = photo_thumbnail(frames, PHOTO_SIDE)
    return (
        None if photo is None else to_jpeg(photo, 68, most_bytes=11_000),
        None if frames.thermal is None else _pack_thermal(frames.thermal, frames.thermal_mask),
    )


def to_jpeg(pixels: Pixels, quality: int, most_bytes: int) -> bytes:
    """A busy picture loses quality rather than growing, which bounds the page and the store."""
    while True:
        options = [cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1]
        jpeg = cv2.imencode(".jpg", pixels, options)[1].tobytes()
        if len(jpeg) <= most_bytes or quality < 10:
            return jpeg
        quality = quality * 2 // 3


def _pack_thermal(thermal: Thermal, mask: Mask | None) -> bytes:
    low, high = approximate_quantiles(thermal.values, 0.002, 0.998)
    levels = np.clip((thermal.values - low) * (255 / max(high - low, 1e-6)) + 0.5, 0, 255)
    grey = thumbnail(levels.astype(np.uint8), mask, THERMAL_SIDE)
    leaf = np.zeros_like(grey) if mask is None else thumbnail(as_bytes(mask), mask, THERMAL_SIDE)
    bits = zlib.compress(np.packbits(leaf).tobytes(), 1)
    header = _HEADER.pack(_VERSION, thermal.celsius, low, high, len(bits))
    return header + bits + to_jpeg(grey, 85, most_bytes=4000)


def unpack_thermal(data: bytes) -> ThermalCrop | None:
    """None for a version that is not known."""
    if data[0] != _VERSION:
        return None
    _, celsius, low, high, length = _HEADER.unpack_from(data)
    bits, picture = data[_HEADER.size :][:length], data[_HEADER.size + length :]
    grey = np.asarray(cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_GRAYSCALE))
    values: Floats = grey.astype(np.float32) * ((high - low) / 255) + low
    mask = np.unpackbits(np.frombuffer(zlib.decompress(bits), np.uint8)).reshape(grey.shape)
    return ThermalCrop(Thermal(values, celsius), mask.view(bool))
