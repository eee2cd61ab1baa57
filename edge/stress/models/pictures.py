"""The pictures that the default networks see: the plant alone, centred, at its true size."""

from typing import Annotated, Any

import cv2
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from edge.core.frames import Mask, Pixels, PlantFrames

Side = Annotated[int, Meta(ge=8, le=1024)]
MAX_FRAME_SIDE = 8192
BLUR = 0.5  # the standard deviation, in a crop's pixels
LEVELS_PER_DEGREE = 16
LEVELS_PER_STD = 40


class _Crop(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    width: Side
    height: Side
    # The whole frame's long side at the crop's scale.
    frame_side: Annotated[int, Meta(ge=8, le=MAX_FRAME_SIDE)]

    def _cut(self, values: NDArray[Any], mask: Mask) -> tuple[NDArray[Any], NDArray[np.uint8]]:
        """The values around the plant's centre, and its mask as 0 or 1."""
        plant = mask.view(np.uint8)
        left, top, width, height = cv2.boundingRect(plant)
        step = max(mask.shape) / self.frame_side
        # The rest of the frame would only be masked away.
        margin = round(2 * step)
        x, y = max(left - margin, 0), max(top - margin, 0)
        box = slice(y, top + height + margin), slice(x, left + width + margin)
        values, plant = values[box], plant[box]
        to_frame = np.array(
            [
                [step, 0, left - x + (width - 1) / 2 - step * (self.width - 1) / 2],
                [0, step, top - y + (height - 1) / 2 - step * (self.height - 1) / 2],
            ]
        )
        # The same blur at the crop's scale whatever the frame's size, so that texture compares.
        # Each halving is a cheap blur with a variance of one pixel.
        to_values, variance = to_frame, (BLUR * step) ** 2
        while variance >= 1:
            values, to_values, variance = cv2.pyrDown(values), to_values / 2, (variance - 1) / 4
        if variance > 0.05:
            values = cv2.GaussianBlur(values, (5, 5), variance**0.5)
        size, inverse = (self.width, self.height), cv2.WARP_INVERSE_MAP
        return (
            cv2.warpAffine(values, to_values, size, flags=inverse | cv2.INTER_LINEAR),
            cv2.warpAffine(plant, to_frame, size, flags=inverse | cv2.INTER_NEAREST).astype(
                np.uint8, copy=False
            ),
        )


class PhotoCrop(_Crop, frozen=True, tag="photo_crop"):
    def draw(self, frames: PlantFrames) -> Pixels | None:
        if frames.photo is None or frames.photo_mask is None:
            return None
        pixels, plant = self._cut(frames.photo, frames.photo_mask)
        return cv2.bitwise_and(pixels, pixels, mask=plant).astype(np.uint8, copy=False)


class ThermalCrop(_Crop, frozen=True, tag="thermal_crop"):
    """The pattern of warmth over the leaves, with their mean at 128, so no offset shows."""

    def draw(self, frames: PlantFrames) -> Pixels | None:
        if frames.thermal is None or frames.thermal_mask is None or not frames.thermal.celsius:
            return None
        celsius, plant = self._cut(frames.thermal.values, frames.thermal_mask)
        levels = (celsius - cv2.mean(celsius, plant)[0]) * LEVELS_PER_DEGREE + 128.5
        picture: Pixels = levels.clip(1, 255).astype(np.uint8) * plant
        return picture[..., np.newaxis]


class Canopy(Struct, frozen=True, tag_field="kind", tag="canopy", forbid_unknown_fields=True):
    """A photo full of leaves, unmasked. Each channel is standardised to hide the light."""

    width: Side
    height: Side

    def draw(self, frames: PlantFrames) -> Pixels | None:
        if frames.photo is None:
            return None
        pixels: NDArray[Any] = frames.photo
        while pixels.shape[1] >= 2 * self.width:
            pixels = cv2.pyrDown(pixels)
        pixels = cv2.resize(pixels, (self.width, self.height))
        mean, std = (part.ravel() for part in cv2.meanStdDev(pixels))
        levels = (np.arange(256)[:, np.newaxis] - mean) * LEVELS_PER_STD / (std + 1) + 128
        table = levels.clip(0, 255).astype(np.uint8)[np.newaxis]
        return cv2.LUT(pixels, table).astype(np.uint8, copy=False)
