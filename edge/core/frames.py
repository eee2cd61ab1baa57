"""What the cameras saw, whether it came from a device or from a folder."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]  # height x width x 3, in OpenCV's blue, green, red order
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]


@dataclass(frozen=True)
class Photo:
    pixels: Pixels  # upright, and usually smaller than the file
    full_size: tuple[int, int]  # upright width and height of the file


@dataclass(frozen=True)
class Thermal:
    values: Floats
    celsius: bool = True  # False for raw counts, of which only ratios of differences hold


@dataclass(frozen=True)
class Air:
    celsius: float
    humidity_percent: float | None = None


@dataclass(frozen=True)
class Capture:
    """One view at one moment. A view holds one plant, or several in regions."""

    view: str
    taken: datetime  # the rig's local wall clock, with no zone
    photo: Photo | None = None
    thermal: Thermal | None = None
    air: Air | None = None
    # Why a frame that should be here is not, such as a damaged file or a dead camera.
    photo_problem: str | None = None
    thermal_problem: str | None = None


@dataclass(frozen=True)
class PlantFrames:
    """One plant's share of a capture. A frame and its mask are None unless they are usable."""

    photo: Pixels | None = None  # the whole view, or the plant's region of it
    photo_mask: Mask | None = None
    thermal: Thermal | None = None
    thermal_mask: Mask | None = None  # eroded, so that it holds leaf alone
