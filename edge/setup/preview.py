"""Annotated pictures for aiming the cameras and naming the pots."""

from collections.abc import Sequence

import cv2
import numpy as np

from edge.config.scene import Plant, Region, Surfaces
from edge.core.frames import Pixels
from edge.core.observation import Observation
from edge.setup.snapshot import Look
from edge.vision.masks import JUDGED, resized
from edge.vision.overlay import CYAN, YELLOW, Bgr, false_colour, outlined
from edge.vision.placement import Placement

HEIGHT = 900
_WHITE: Bgr = (255, 255, 255)


def preview(look: Look, surfaces: Surfaces) -> Pixels:
    """The photo beside the thermal frame, or the one of them that there is."""
    return np.hstack([p for p in (_photo(look), _thermal(look, surfaces)) if p is not None])


def with_regions(pixels: Pixels, plants: Sequence[Plant]) -> Pixels:
    panel = _panel(pixels)
    for plant in plants:
        if plant.region:
            _box(panel, plant.region, plant.id + " (reference)" * plant.reference)
    return panel


def describe(seen: Observation) -> str:
    measures = [
        seen.cover is not None and f"covers {seen.cover:.1%} of the photo",
        seen.canopy_c is not None and f"canopy {seen.canopy_c:.1f} °C",
        seen.cwsi is not None and f"CWSI {seen.cwsi:.2f}",
        *(flag.replace("_", " ") for flag in seen.flags),
        *seen.problems,
    ]
    return ", ".join(text for text in measures if text)


def _photo(look: Look) -> Pixels | None:
    if look.capture.photo is None:
        return None
    panel = with_regions(look.capture.photo.pixels, look.plants)
    if look.seen.labels is not None:
        panel = outlined(panel, look.seen.labels == JUDGED, YELLOW)
    if look.seen.alignment and look.capture.thermal:
        height, width = shape = look.capture.thermal.values.shape
        placement = Placement.of(look.seen.alignment, panel.shape, shape)
        corners = np.array([0, width, complex(width, height), height * 1j]) - (0.5 + 0.5j)
        corners = (corners - placement.shift) / placement.gain
        points = np.column_stack([corners.real, corners.imag]).round().astype(np.int32)
        cv2.polylines(panel, [points], True, CYAN, 2, cv2.LINE_AA)
    return panel


def _thermal(look: Look, surfaces: Surfaces) -> Pixels | None:
    if (thermal := look.capture.thermal) is None:
        return None
    alone = look.capture.photo is None and look.seen.alignment is None
    panel = with_regions(false_colour(thermal.values), look.plants if alone else ())
    labels, alignment, shape = look.seen.labels, look.seen.alignment, thermal.values.shape
    if labels is not None and alignment:
        leaves = Placement.of(alignment, labels.shape, shape).warp_mask(labels == JUDGED, shape)
        panel = outlined(panel, leaves, CYAN)
    for name, region in (("wet", surfaces.wet), ("dry", surfaces.dry)):
        if region:
            _box(panel, region, name)
    low, high = np.percentile(thermal.values, (1, 99))
    unit = "C" if thermal.celsius else "counts"
    _label(panel, f"{low:.1f} (dark) to {high:.1f} {unit}", 0, HEIGHT - 26)
    return panel


def _panel(pixels: Pixels) -> Pixels:
    height, width = pixels.shape[:2]
    return resized(pixels, round(width * HEIGHT / height), HEIGHT).copy()


def _box(panel: Pixels, region: Region, text: str) -> None:
    height, width = panel.shape[:2]
    left, top, wide, tall = map(round, np.multiply(region, (width, height, width, height)))
    cv2.rectangle(panel, (left, top), (left + wide, top + tall), _WHITE, 1)
    _label(panel, text, left, top)


def _label(panel: Pixels, text: str, left: int, top: int) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
    cv2.rectangle(panel, (left, top), (left + width + 10, top + 25), (0, 0, 0), cv2.FILLED)
    origin = left + 5, top + 18
    cv2.putText(panel, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.6, _WHITE, 1, cv2.LINE_AA)
