"""The shift, turn and zoom between a photo and a thermal frame.

Points are complex numbers, x + iy in pixels, so the whole transform is one product and one sum.
"""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.scene import Alignment, Region
from edge.core.frames import Mask
from edge.vision.masks import as_bytes, some_pixels

Points = NDArray[np.complex64]
Shape = tuple[int, ...]  # height and width first


def middle(shape: Shape) -> complex:
    return complex(shape[1] - 1, shape[0] - 1) / 2


@dataclass(frozen=True)
class Placement:
    """A photo's point p lies at gain * p + shift in the thermal frame."""

    gain: complex
    shift: complex

    @classmethod
    def of(cls, alignment: Alignment, photo: Shape, thermal: Shape) -> "Placement":
        zoom = thermal[1] / (alignment.width * photo[1])
        gain = cmath.rect(zoom, -math.radians(alignment.degrees))
        centre = complex(alignment.x * photo[1] - 0.5, alignment.y * photo[0] - 0.5)
        return cls(gain, middle(thermal) - gain * centre)

    def alignment(self, photo: Shape, thermal: Shape) -> Alignment:
        centre = (middle(thermal) - self.shift) / self.gain
        return Alignment(
            x=round((centre.real + 0.5) / photo[1], 5),
            y=round((centre.imag + 0.5) / photo[0], 5),
            width=round(thermal[1] / (self.zoom * photo[1]), 5),
            degrees=round(-math.degrees(cmath.phase(self.gain)), 3),
        )

    @property
    def zoom(self) -> float:
        """Thermal pixels to one photo pixel."""
        return abs(self.gain)

    def __call__(self, points: Points) -> Points:
        return (self.gain * points + self.shift).astype(np.complex64, copy=False)

    def between(self, photo_corner: complex, thermal_corner: complex) -> "Placement":
        """The same placement, for crops of the two frames that start at these corners."""
        return Placement(self.gain, self.shift + self.gain * photo_corner - thermal_corner)

    def region(self, region: Region, photo: Shape, thermal: Shape) -> Region:
        """The box around a region of the photo, which may overhang the thermal frame."""
        left, top, width, height = region
        across, down = np.array([left, left + width]), np.array([[top], [top + height]])
        corners = self((across * photo[1] + 1j * down * photo[0]).astype(np.complex64))
        x, y = corners.real / thermal[1], corners.imag / thermal[0]
        return float(x.min()), float(y.min()), float(np.ptp(x)), float(np.ptp(y))

    def share_within(self, mask: Mask, thermal: Shape) -> float:
        """How much of a mask of the photo falls inside the thermal frame."""
        down, across = some_pixels(mask)
        return float(within(self((across + 1j * down).astype(np.complex64)), thermal).mean())

    def warp_mask(self, mask: Mask, thermal: Shape) -> Mask:
        """A mask of the photo, as the thermal camera sees it."""
        return self.warp(as_bytes(mask) * np.uint8(255), thermal) > 127

    def warp(self, grey: NDArray[Any], thermal: Shape) -> NDArray[Any]:
        gain, shift = self.gain, self.shift
        matrix = np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag]])
        return cv2.warpAffine(grey, matrix, thermal[1::-1])


def footprint(alignment: Alignment, photo: Shape) -> Region:
    """A square of the photo, as wide as the thermal frame, which may overhang the photo's edge."""
    height = alignment.width * photo[1] / photo[0]
    return alignment.x - alignment.width / 2, alignment.y - height / 2, alignment.width, height


def within(points: Points, shape: Shape, margin: float = 0.0) -> Mask:
    offset = points - middle(shape)
    across, down = shape[1] / 2 - margin, shape[0] / 2 - margin
    return np.asarray((np.abs(offset.real) < across) & (np.abs(offset.imag) < down))
