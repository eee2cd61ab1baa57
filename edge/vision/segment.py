"""Tells vegetation from everything else."""

import cv2

from edge.frames import Mask, Pixels


def vegetation(pixels: Pixels, model: str | None = None) -> Mask:
    """Every leaf and stem in the picture, at the picture's size."""
    mask: Mask = cv2.cvtColor(pixels, cv2.COLOR_BGR2LAB)[..., 1] < 120
    return mask
