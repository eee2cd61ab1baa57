"""Chooses how the default networks frame a plant, from how much of the view it fills."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.core.frames import Mask
from edge.stress.models.pictures import MAX_FRAME_SIDE, Canopy, PhotoCrop, ThermalCrop
from training.dataset import Sample

Framing = Canopy | PhotoCrop | ThermalCrop

PHOTO_SIDE, THERMAL_SIDE = 80, 48
CANOPY_PIXELS = 288 * 216
_MAX_SAMPLES = 200


def choose_pictures(samples: Sequence[Sample]) -> list[Framing]:
    """One for each camera that gave usable frames."""
    photos = _subsample([s for s in samples if s.observation.has_photo])
    thermals = _subsample([s for s in samples if s.observation.canopy_c is not None])
    pictures: list[Framing] = []
    if masks := [mask for s in photos if (mask := s.frames().photo_mask) is not None]:
        if np.median([_boxed_share(mask) for mask in masks]) > 0.85:
            height, width = np.median([mask.shape for mask in masks], axis=0)
            scale = np.sqrt(CANOPY_PIXELS / (height * width))
            pictures.append(Canopy(round(width * scale), round(height * scale)))
        else:
            pictures.append(PhotoCrop(PHOTO_SIDE, PHOTO_SIDE, _frame_side(masks, PHOTO_SIDE)))
    if masks := [mask for s in thermals if (mask := s.frames().thermal_mask) is not None]:
        pictures.append(ThermalCrop(THERMAL_SIDE, THERMAL_SIDE, _frame_side(masks, THERMAL_SIDE)))
    return pictures


def _subsample(samples: Sequence[Sample]) -> Sequence[Sample]:
    return samples[:: 1 + len(samples) // _MAX_SAMPLES]


def _boxed_share(mask: Mask) -> float:
    _, _, width, height = cv2.boundingRect(mask.view(np.uint8))
    return width * height / mask.size


def _frame_side(masks: Sequence[Mask], side: int) -> int:
    """The scale at which nearly every plant fits the crop."""
    spans = [max(cv2.boundingRect(mask.view(np.uint8))[2:]) / max(mask.shape) for mask in masks]
    return min(round(side / np.quantile(spans, 0.98)), MAX_FRAME_SIDE)
