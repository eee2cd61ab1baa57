"""The shift, turn and zoom between a photo and a thermal frame.

Points are complex numbers, x + iy in pixels, so the whole transform is one product and one sum.
"""

import cmath
import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Mask
from edge.scene import Alignment
from edge.vision.masks import as_bytes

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

    def carry(self, mask: Mask, thermal: Shape) -> Mask:
        """A mask of the photo, as the thermal camera sees it."""
        gain, shift = self.gain, self.shift
        matrix = np.array([[gain.real, -gain.imag, shift.real], [gain.imag, gain.real, shift.imag]])
        return cv2.warpAffine(as_bytes(mask) * np.uint8(255), matrix, thermal[1::-1]) > 127


def within(points: Points, shape: Shape, margin: float = 0.0) -> Mask:
    offset = points - middle(shape)
    across, down = shape[1] / 2 - margin, shape[0] / 2 - margin
    return (np.abs(offset.real) < across) & (np.abs(offset.imag) < down)
