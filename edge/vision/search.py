"""The coarse search: every shift, for each of a range of zooms and turns, on small pictures."""

import cmath
import math
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.scene import Alignment
from edge.core.frames import Floats, Mask, Pixels
from edge.vision.edges import as_channels, directions, faint, gradient
from edge.vision.masks import as_bytes, grown, resized, shrunk, some_pixels
from edge.vision.placement import Points, middle

LARGEST_TURN = 10.5  # degrees either way
LARGEST_SIDE = 400
TURNS_AT_ONCE = 4  # each holds up to 2 MB
PLANT_SIDE = 15  # the fewest pixels across a lone plant at which its shape still counts
CONTEXT_WEIGHT = 0.4  # of a pot's or rack's edge against a leaf's; they lie at another depth
MASK_EDGE = 25.0  # the faintest slope that counts in a mask of 0 and 255


@dataclass(frozen=True)
class Range:
    narrowest: float  # the thermal frame's width as a share of the photo's
    widest: float
    offset: float  # between the frames' centres, as a share of the wider frame
    side: int  # of the photo while searching, in pixels
    mounting: float = 0  # degrees by which the thermal camera is known to be turned
    step: float = 0.1  # between zooms, as a share, and about that between turns, in radians

    def for_plants(self, leaves: Mask, plant_size: float) -> "Range":
        """Small plants need a larger picture, and plants spread over a bench need finer steps."""
        down, across = some_pixels(leaves)
        spread = math.hypot(down.std(), across.std()) + 1
        step = min(max(0.3 * plant_size / spread, 0.025), self.step)
        across_plant = PLANT_SIDE * math.sqrt(step / self.step)  # in a crowd, places count too
        side = min(max(across_plant * max(leaves.shape) / plant_size, self.side), LARGEST_SIDE)
        return replace(self, side=round(side), step=step)

    def turns(self) -> list[float]:
        count = round(2 * math.radians(LARGEST_TURN) / (1.2 * self.step))
        return [self.mounting + LARGEST_TURN * ((2 * n + 1) / count - 1) for n in range(count)]

    def widths(self) -> list[float]:
        count = round(math.log(self.widest / self.narrowest, 1 + self.step))
        return [self.narrowest * (1 + self.step) ** n for n in range(count + 1)]


HAND_HELD = Range(narrowest=0.42, widest=2.2, offset=0.24, side=112)
NARROW_LENS = Range(narrowest=0.125, widest=0.45, offset=0.35, side=LARGEST_SIDE)


def search(pixels: Pixels, leaves: Mask, thermal: Floats, limits: Range) -> list[Alignment]:
    """The best alignment at each zoom, best first."""
    photo = _photo_directions(pixels, leaves, limits.side)
    thermal, turns = shrunk(thermal, 2 * limits.side), limits.turns()
    groups = (turns[n : n + TURNS_AT_ONCE] for n in range(0, len(turns), TURNS_AT_ONCE))
    by_zoom = zip(*(_at_each_zoom(photo, thermal, limits, group) for group in groups), strict=True)
    best = (max(found, key=itemgetter(0)) for found in by_zoom)
    return [alignment for _, alignment in sorted(best, key=itemgetter(0), reverse=True)]


def _at_each_zoom(
    photo: Points, thermal: Floats, limits: Range, turns: list[float]
) -> list[tuple[float, Alignment]]:
    """The best score and alignment among these turns."""
    height, width = photo.shape
    canvas = (
        cv2.getOptimalDFTSize(round(height * (1 + 1.1 * limits.offset))),
        cv2.getOptimalDFTSize(round(width * (1 + 1.1 * limits.offset))),
    )
    turned = {degrees: _spectra(_turned(photo, degrees, canvas)) for degrees in turns}

    found = []
    for share in limits.widths():
        size = max(round(share * width), 4)
        small = resized(thermal, size, max(round(size * thermal.shape[0] / thermal.shape[1]), 4))
        field, off_centre = _centred(_directions(small), canvas)
        spectra = _spectra(field)
        reach = limits.offset * max(share, 1)
        score, shift, degrees = max(
            ((*_peak(turned[d], spectra, reach * width, reach * height), d) for d in turned),
            key=itemgetter(0),
        )
        offset = (shift + off_centre) * cmath.rect(1, math.radians(degrees))
        x, y = 0.5 + offset.real / width, 0.5 + offset.imag / height
        found.append((score, Alignment(x=x, y=y, width=size / width, degrees=degrees)))
    return found


def _directions(picture: NDArray[Any]) -> Points:
    slopes = gradient(picture)
    return directions(slopes, faint(slopes))


def _photo_directions(pixels: Pixels, leaves: Mask, side: int) -> Points:
    mask = shrunk(as_bytes(leaves) * np.uint8(255), side)
    outline = directions(gradient(mask), MASK_EDGE)
    context = _directions(shrunk(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), side))
    context *= (1 - np.abs(outline)) * (mask < 128) * grown(mask > 127, side // 8)
    # However busy the background, it never outweighs the plant.
    weight = min(CONTEXT_WEIGHT, float(np.abs(outline).sum() / (np.abs(context).sum() + 1)))
    return np.asarray(outline + weight * context, np.complex64)


def _turned(field: Points, degrees: float, canvas: tuple[int, int]) -> Points:
    """The photo's directions as a camera turned clockwise sees them, mid-canvas."""
    centre, move = middle(field.shape), middle(canvas) - middle(field.shape)
    matrix = cv2.getRotationMatrix2D((centre.real, centre.imag), degrees, 1)
    matrix = matrix + np.array([[0, 0, move.real], [0, 0, move.imag]])
    moved = cv2.warpAffine(as_channels(field), matrix, canvas[::-1]).view(np.complex64)[..., 0]
    return np.asarray(moved * np.exp(-2j * math.radians(degrees)), np.complex64)


def _centred(field: Points, canvas: tuple[int, int]) -> tuple[Points, complex]:
    """The field padded or cropped to the canvas, and how far its middle is from the canvas's."""
    top, left = (canvas[0] - field.shape[0]) // 2, (canvas[1] - field.shape[1]) // 2
    part = field[max(-top, 0) :, max(-left, 0) :][: canvas[0], : canvas[1]]
    padded = np.zeros(canvas, np.complex64)
    padded[max(top, 0) :, max(left, 0) :][: part.shape[0], : part.shape[1]] = part
    return padded, complex(left, top) + middle(field.shape) - middle(canvas)


def _spectra(field: Points) -> list[NDArray[Any]]:
    return [cv2.dft(np.ascontiguousarray(part)) for part in (field.real, field.imag)]


def _peak(
    photo: list[NDArray[Any]], thermal: list[NDArray[Any]], across: float, down: float
) -> tuple[float, complex]:
    """The best agreement among shifts of the thermal frame up to these limits, and its shift."""
    first, second = (
        cv2.mulSpectrums(a, b, 0, conjB=True) for a, b in zip(photo, thermal, strict=True)
    )
    scores = cv2.idft(first + second, flags=cv2.DFT_REAL_OUTPUT)
    rows = min(round(down), scores.shape[0] // 2)
    columns = min(round(across), scores.shape[1] // 2)
    wrapped = cv2.copyMakeBorder(scores, rows, 0, columns, 0, cv2.BORDER_WRAP)
    _, best, _, (x, y) = cv2.minMaxLoc(wrapped[: 2 * rows + 1, : 2 * columns + 1])
    return best, complex(x - columns, y - rows)
