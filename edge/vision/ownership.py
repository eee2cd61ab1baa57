"""Which of the vegetation in a picture belongs to the plant in a given place."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.config.scene import WHOLE, Region
from edge.core.frames import Floats, Mask
from edge.vision.masks import (
    Point,
    Window,
    as_bytes,
    blobs,
    depth,
    distances,
    fitted,
    grown,
    relative,
    rim,
    shrunk,
    window,
)
from edge.vision.neighbours import neighbours_territory, our_side

MARGIN = 0.25  # around a place, for leaves that overhang it
SIDE = 128  # ownership is decided at this size, then scaled up to the full mask
SMALLEST = 0.0008  # share of the place that counts as a plant
SPECK = 0.005  # share of the place
MIDDLE, OFF_CENTRE = 0.22, 0.38  # distances from the centre, against the size of the place
CLOSED_CANOPY = 0.35  # share of both the picture and its border, past which no gap parts plants
GAP = 0.4  # the widest gap inside one plant, against the side of a square of its area


@dataclass(frozen=True)
class PlantMask:
    window: Window  # the part of the frame that the mask covers
    mask: Mask
    touching: bool = False


def plant_mask(vegetation: Mask, place: Region = WHOLE, bounded: bool = False) -> PlantMask | None:
    """The plant that stands in a place, or None if the place is empty.

    A bounded place holds one pot and nothing else. In any other, the plant is about the middle.
    """
    around = window(place, vegetation.shape, MARGIN)
    crop = vegetation[around]
    inside = np.zeros(crop.shape, bool)
    inside[relative(window(place, vegetation.shape), around)] = True
    small = shrunk(as_bytes(crop) * np.uint8(255), SIDE) > 63
    small_inside = shrunk(as_bytes(inside), SIDE).astype(bool)
    if not (small & small_inside).any():
        return None

    if min(small.mean(), rim(small).mean()) > CLOSED_CANOPY + 0.15 * bounded:
        own, mask = small & small_inside, crop & inside
    else:
        own = _own(small, small_inside, bounded)
        mask = crop & fitted(grown(own, 1) & (own | ~small), crop.shape)
    if np.count_nonzero(mask) < max(SMALLEST * np.count_nonzero(inside), 12):
        return None
    return PlantMask(around, mask, touching=bool((grown(own, 1) & small & ~own).any()))


def _own(vegetation: Mask, place: Mask, bounded: bool) -> Mask:
    centre = _centre(place)
    away = distances(place.shape, centre) / np.sqrt(np.count_nonzero(place))
    pull = np.exp(-0.5 * (away / 0.16) ** 2)
    main = _main_blob(vegetation, place, away, pull)
    if not main.any():
        return main
    if bounded:
        count, labels = blobs(vegetation)
        whole = _clear_of_rim(labels, count)
        whole &= _areas(labels, count, vegetation & place) > _areas(labels, count, vegetation) / 2
        ours = whole[labels] | our_side(vegetation & ~whole[labels], ~place, centre)
    else:
        if (main & (away < 0.08)).any():
            heart = _centre(main * pull)
        else:  # a hand-held photo, or a neighbour that leans in over an empty pot
            heart = centre if rim(main).any() else _centre(main)
        ground = neighbours_territory(vegetation, heart)
        ours = our_side(vegetation, ground, heart)
        if not rim(main).any() and ground[main].mean() < 0.08:
            ours = ours | main  # only the tip of a leaf lies over the line
    if (main & ~ours).any():
        main = _main_blob(ours, place, away, pull)
    return _with_loose_leaves(main, ours, bounded)


def _main_blob(vegetation: Mask, place: Mask, away: Floats, pull: Floats) -> Mask:
    count, labels = blobs(vegetation)
    area = _areas(labels, count, vegetation)
    # A speck, or a blob that comes in from outside, must reach the middle of the place.
    whole = _clear_of_rim(labels, count) & (area > SPECK * np.count_nonzero(place))
    reach = np.where(whole, OFF_CENTRE, MIDDLE)
    blob = labels[vegetation].astype(np.intp)
    possible = np.bincount(blob, away[vegetation] < reach[blob], count) > 0
    score = np.bincount(blob, pull[vegetation], count) * possible
    return np.asarray(vegetation & (labels == score.argmax()))


def _with_loose_leaves(own: Mask, vegetation: Mask, bounded: bool) -> Mask:
    """Leaves on stalks too thin to see lie close by; weeds and neighbours lie further off."""
    if not (vegetation & ~own).any():
        return own
    count, labels = blobs(vegetation)
    area = _areas(labels, count, vegetation)
    while own.any() and (waiting := vegetation & ~own).any():
        size = np.count_nonzero(own)
        gaps = np.full(count, np.inf, np.float32)
        np.minimum.at(gaps, labels[waiting], depth(~own)[waiting])
        close = gaps < GAP * np.sqrt(size) + 2
        if bounded:  # several seedlings in one pot
            close |= np.isfinite(gaps) & (area > size / 4)
        if not close.any():
            break
        own = own | close[labels]
    return own


def _areas(labels: NDArray[np.int32], count: int, where: Mask) -> NDArray[np.intp]:
    return np.bincount(labels[where], minlength=count)


def _clear_of_rim(labels: NDArray[np.int32], count: int) -> Mask:
    return np.asarray(np.bincount(rim(labels), minlength=count) == 0)


def _centre(weights: Mask | Floats) -> Point:
    moments = cv2.moments(weights.astype(np.float32, copy=False))
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
