"""Whether a frame is like those that a bundle learned from."""

from collections.abc import Callable

import cv2
import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edge.core.frames import Floats, PlantFrames
from edge.stress.models.pictures import LEVELS_PER_DEGREE, PhotoCrop, ThermalCrop
from edge.vision.masks import approximate_median

_PHOTO, _THERMAL = PhotoCrop(144, 144, 192), ThermalCrop(64, 64, 64)
_DEGREES_PER_UNIT = 50  # the other features are logarithms: 2 °C counts like 4 %
_SQUARE = np.ones((3, 3), np.uint8)


class OutOfDistributionCheck(Struct, frozen=True, forbid_unknown_fields=True):
    """A limit on the Mahalanobis distance from the training frames' descriptors."""

    centre: tuple[float, ...]
    whitening: tuple[tuple[float, ...], ...]
    limit: float

    def distance(self, descriptor: Floats) -> float:
        return float(np.linalg.norm(np.array(self.whitening) @ (descriptor - self.centre)))


def photo_descriptor(frames: PlantFrames) -> Floats | None:
    """The leaves' colour (mean and deviation), texture and width; the plant's size and outline."""
    picture = _PHOTO.draw(frames)
    if picture is None:
        return None
    plant = (cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) > 0).view(np.uint8)
    inner = cv2.erode(plant, _SQUARE)
    colours = cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb)
    mean, std = (part.ravel() for part in cv2.meanStdDev(colours, mask=plant))
    texture = cv2.mean(cv2.convertScaleAbs(cv2.Laplacian(colours, cv2.CV_16S)), inner)[:3]
    light, area = mean[0] + 8, cv2.countNonZero(plant)
    side = np.sqrt(area + 1)
    return np.array(
        [
            np.log(light),
            *(4 * (mean[1:] - 128) / light),
            *np.log((std + 0.5) / light),
            *np.log((np.array(texture) + 0.5) / light),
            *_shape(area, cv2.countNonZero(inner)),
            np.log((area + 1) / (_hull_area(plant) + 1)),
            np.log((cv2.distanceTransform(plant, cv2.DIST_L2, 3).clip(0, 99).max() + 1) / side),
        ],
        np.float32,
    )


def thermal_descriptor(frames: PlantFrames) -> Floats | None:
    """The leaves' pattern and shape, and the warmth of the whole scene.

    Not the leaves' own warmth: a plant hotter than any in the trial must still be judged.
    """
    picture = _THERMAL.draw(frames)
    if picture is None or frames.thermal is None:
        return None
    plant = (picture > 0).view(np.uint8)
    std = cv2.meanStdDev(picture, mask=plant)[1].item() / LEVELS_PER_DEGREE
    inner = cv2.erode(plant, _SQUARE)
    shape = _shape(cv2.countNonZero(plant), cv2.countNonZero(inner))
    scene_c = approximate_median(frames.thermal.values[::8, ::8])
    return np.array([scene_c / _DEGREES_PER_UNIT, np.log(std + 0.1), *shape], np.float32)


def _hull_area(plant: NDArray[np.uint8]) -> float:
    outlines = cv2.findContours(plant, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return cv2.contourArea(cv2.convexHull(np.concatenate(outlines))) if outlines else 0.0


def _shape(area: int, inner_area: int) -> tuple[float, float]:
    log_side = np.log(area + 1) / 2
    return log_side, np.log(area - inner_area + 1) - log_side


DESCRIPTORS: dict[str, Callable[[PlantFrames], Floats | None]] = {
    "rgb": photo_descriptor,
    "thermal": thermal_descriptor,
}
DESCRIPTOR_SIZES = {"rgb": 13, "thermal": 4}
