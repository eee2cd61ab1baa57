"""The pictures that the two papers' networks see. Each is uint8, height x width x channels."""

import cv2
import numpy as np
from msgspec import Struct

from edge.core.frames import Pixels, PlantFrames


class _Sized(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    width: int
    height: int

    def _resized(self, pixels: Pixels) -> Pixels:
        small = cv2.resize(pixels, (self.width, self.height), interpolation=cv2.INTER_AREA)
        return small.reshape(self.height, self.width, -1).astype(np.uint8, copy=False)


class MaskedPhoto(_Sized, frozen=True, tag="masked_photo"):
    """The whole frame, black where it is not plant."""

    def draw(self, frames: PlantFrames) -> Pixels | None:
        if frames.photo is None or frames.photo_mask is None:
            return None
        return self._resized(frames.photo * frames.photo_mask[..., np.newaxis])


class WholePhoto(_Sized, frozen=True, tag="whole_photo"):
    def draw(self, frames: PlantFrames) -> Pixels | None:
        return None if frames.photo is None else self._resized(frames.photo)


class MaskedThermal(_Sized, frozen=True, tag="masked_thermal"):
    """The whole frame, with low_c..high_c as 1..255 and 0 where it is not plant."""

    low_c: float
    high_c: float

    def draw(self, frames: PlantFrames) -> Pixels | None:
        if frames.thermal is None or frames.thermal_mask is None or not frames.thermal.celsius:
            return None
        share = (frames.thermal.values - self.low_c) / (self.high_c - self.low_c)
        levels = np.where(frames.thermal_mask, 1.5 + 254 * np.clip(share, 0, 1), 0)
        return self._resized(levels.astype(np.uint8))
