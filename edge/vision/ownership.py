"""Which of the vegetation in a picture belongs to the plant in a given place."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from edge.frames import Floats, Mask
from edge.scene import WHOLE, Region
from edge.vision.masks import Window, as_bytes, blobs, depth, grown, rim, shrunk, window

MARGIN = 0.25  # around a place, for leaves that overhang it
SIDE = 128  # ownership is settled at this size, then carried to the full mask
SMALLEST = 0.0008  # share of the place that counts as a plant
CLOSED_CANOPY = 0.5  # share of both the picture and its border, past which no gap parts plants
NECK = 0.45  # leaves part where the vegetation is this thin against its thickest
OWN_LEAF = 0.42  # a leaf that runs off the picture starts within this share of the way there
GAP = 0.5  # the widest gap inside one plant, against the side of a square of its area


@dataclass(frozen=True)
class Claim:
    window: Window  # the part of the frame that the mask covers
    mask: Mask
    touching: bool = False


def claim(vegetation: Mask, place: Region = WHOLE, bounded: bool = False) -> Claim | None:
    """The plant that stands in a place, or None if the place is empty.

    A bounded place holds one pot and nothing else. In any other, the plant is about the middle.
    """
    around = window(place, vegetation.shape, MARGIN)
    crop = vegetation[around]
    inside = np.zeros(vegetation.shape, bool)
    inside[window(place, vegetation.shape)] = True
    inside = inside[around]
    small = shrunk(as_bytes(crop) * np.uint8(255), SIDE) > 63
    small_inside = shrunk(as_bytes(inside), SIDE).astype(bool)
    if not (small & small_inside).any():
        return None

    if min(small.mean(), rim(small).mean() + 0.15) > CLOSED_CANOPY:
        own, mask = small & small_inside, crop & inside
    else:
        own = _own(small, small_inside, bounded)
        mask = crop & _enlarged(grown(own, 1) & (own | ~small), crop.shape)
    if np.count_nonzero(mask) < max(SMALLEST * np.count_nonzero(inside), 12):
        return None
    return Claim(around, mask, touching=bool((grown(own, 1) & small & ~own).any()))


def _own(vegetation: Mask, place: Mask, bounded: bool) -> Mask:
    count, labels = blobs(vegetation)
    area = _areas(labels, count, vegetation)
    cut = np.isin(np.arange(count), rim(labels))
    away = _distances(vegetation.shape, _centre(place)) / np.sqrt(np.count_nonzero(place))

    # A blob that comes in from outside is ours only if it reaches the middle of the place.
    possible = np.where(
        cut,
        _areas(labels, count, vegetation & (away < 0.22)) > 0,
        _areas(labels, count, vegetation & place) > area / 2,
    )
    pull = np.exp(-0.5 * (away / 0.16) ** 2) * vegetation
    merit = np.bincount(labels[vegetation], pull[vegetation], count) * possible
    if not merit.any():
        return np.zeros_like(vegetation)
    main = int(merit.argmax())

    own = labels == main
    if cut[main]:
        own = _without_neighbours(own, pull)
    loose = possible & ~cut
    own |= loose[labels] if bounded else _within_reach(own, labels, loose)
    from_centre = _distances(own.shape, _centre(own))
    for label in np.flatnonzero(cut & (area > 0)):
        if label != main and _is_own_leaf(labels == label, from_centre):
            own |= labels == label
    return own


def _within_reach(own: Mask, labels: NDArray[np.int32], loose: Mask) -> Mask:
    """Leaves whose stalks are too thin to see lie close by; a whole neighbour lies further off."""
    area = _areas(labels, loose.size, labels > 0)
    while True:
        size = np.count_nonzero(own)
        waiting = loose[labels] & ~own
        if not waiting.any():
            return own
        gaps = np.full(loose.size, np.inf, np.float32)
        np.minimum.at(gaps, labels[waiting], depth(~own)[waiting])
        # The more a blob rivals the plant in size, the closer it must lie to be a part of it.
        close = gaps < GAP * np.sqrt(size) * (1 - 0.6 * np.minimum(area / size, 1)) + 2
        if not close.any():
            return own
        own = own | close[labels]


def _without_neighbours(blob: Mask, pull: Floats) -> Mask:
    """Part a blob at its necks, and drop the pieces that belong to a plant outside the picture."""
    thickness = depth(blob)
    heart = _centre(blob * pull**2)
    from_heart = _distances(blob.shape, heart)
    own = blob
    for neck in (NECK / 2, NECK, 1.5 * NECK):
        cores = (thickness > neck * thickness[from_heart < 0.3 * min(blob.shape)].max()) & own
        if not cores.any():
            break
        _, pieces = cv2.distanceTransformWithLabels(as_bytes(~cores), cv2.DIST_L2, 3)
        pieces = pieces * own
        for label in np.unique(rim(pieces)):
            if label and not _is_own_leaf(pieces == label, from_heart):
                own = own & (pieces != label)
        # What hung on to us only through a neighbour is the neighbour's too.
        count, parts = blobs(own)
        own = own & (parts == np.bincount(parts[own], pull[own], count).argmax())
    return own


def _is_own_leaf(piece: Mask, from_centre: Floats) -> bool:
    return bool(from_centre[piece].min() < OWN_LEAF * rim(from_centre)[rim(piece)].min())


def _areas(labels: NDArray[np.int32], count: int, where: Mask) -> NDArray[np.intp]:
    return np.bincount(labels[where], minlength=count)


def _centre(weights: Mask | Floats) -> tuple[float, float]:
    moments = cv2.moments(weights.astype(np.float32) / weights.max())
    return moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]


def _distances(shape: tuple[int, ...], point: tuple[float, float]) -> Floats:
    across = np.arange(shape[1], dtype=np.float32) - point[0]
    down = np.arange(shape[0], dtype=np.float32) - point[1]
    return np.asarray(np.sqrt(across**2 + down[:, None] ** 2), np.float32)


def _enlarged(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return cv2.resize(as_bytes(mask) * np.uint8(255), shape[1::-1]) > 127
