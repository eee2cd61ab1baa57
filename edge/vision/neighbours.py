"""Parts a plant from the neighbours that touch it or lie close."""

import cv2
import numpy as np

from edge.core.frames import Mask
from edge.vision.masks import Point, as_bytes, depth, distances, grown, rim

CROWN = 0.085  # the blur that makes one hill of a plant, against the size of the picture
APART = 0.34  # the least distance between two plants' middles, likewise
STALK = 0.45  # a leaf is ours if it starts within this share of the way to its own middle


def neighbours_territory(vegetation: Mask, heart: Point) -> Mask:
    """Where the middle of another plant is nearer than ours."""
    size = vegetation.size**0.5
    box = (2 * round(CROWN * size) + 1,) * 2
    density = as_bytes(vegetation).astype(np.float32)
    for _ in range(3):
        density = np.asarray(cv2.blur(density, box), np.float32)
    from_heart = distances(vegetation.shape, heart)
    tops = (density >= cv2.dilate(density, np.ones(box, np.uint8))) & (density > 0.05)
    ground = np.zeros_like(vegetation)
    for y, x in np.argwhere(tops & (from_heart > APART * size))[:8]:
        if _is_one_leaf(vegetation, heart, (x, y)):
            continue
        theirs = distances(vegetation.shape, (x, y)) < from_heart
        leaves = vegetation & theirs
        # A far clump that stays in the picture and is small is only a long leaf.
        if rim(leaves).any() or leaves.sum() > 0.5 * np.sum(vegetation & ~theirs):
            ground |= theirs
    return ground


def _is_one_leaf(vegetation: Mask, heart: Point, far: Point) -> bool:
    """Two leaves that meet tip to tip have a neck about half way. One long leaf has none."""
    x, y = np.linspace(heart, far, 20)[6:].round().astype(int).T
    along = depth(vegetation)[y, x]
    either_side = np.minimum(np.maximum.accumulate(along), np.maximum.accumulate(along[::-1])[::-1])
    return bool((along > 0.8 * either_side).all())


def our_side(vegetation: Mask, ground: Mask, heart: Point) -> Mask:
    """The vegetation less the neighbours', parted leaf by leaf so that overhangs stay whole."""
    if not (vegetation & ground).any():
        return vegetation
    thickness = depth(vegetation)
    reach = 2 * round(0.6 * float(thickness.max())) + 1
    cores = vegetation & (thickness >= 0.8 * cv2.dilate(thickness, np.ones((reach, reach))))
    _, nearest = cv2.distanceTransformWithLabels(as_bytes(~grown(cores, 1)), cv2.DIST_L2, 3)

    leaf = nearest[vegetation].astype(np.intp)
    away = distances(vegetation.shape, heart)[vegetation]
    area = np.maximum(np.bincount(leaf), 1)
    abroad = np.bincount(leaf, ground[vegetation]) / area
    start = np.full(area.size, np.inf, np.float32)
    np.minimum.at(start, leaf, away)
    rooted = start < STALK * np.bincount(leaf, away) / area
    ours = (abroad < 0.3) | (rooted & (abroad < 0.75))
    kept = np.zeros_like(vegetation)
    # Two leaves that have merged into one are cut along the boundary.
    kept[vegetation] = ours[leaf] | ((abroad < 0.6)[leaf] & ~ground[vegetation])
    return kept
