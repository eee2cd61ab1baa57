"""Finds each plant in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.frames import Mask, Pixels
from edge.scene import WHOLE, Plant, Region, Scene
from edge.vision.masks import Window, as_bytes, window
from edge.vision.ownership import Claim, claim
from edge.vision.segment import vegetation

JUDGED, OTHER = 255, 128
MARGIN = 0.25  # around a region, for leaves that overhang it
LONE_SIDE = 480
REGION_SIDE = 200
LARGEST_SIDE = 2000  # which bounds the memory that one photo takes
NARROW = 0.4  # a thermal frame this narrow in the photo marks the place of a lone plant


@dataclass(frozen=True)
class Found:
    window: Window  # the part of the frame that the claim's mask covers
    claim: Claim | None


def place(plant: Plant, scene: Scene) -> Region | None:
    """Where in the photo a plant stands. None means about the middle."""
    rig = scene.alignment
    if plant.region or rig is None or rig.width > NARROW:
        return plant.region
    return (rig.x - rig.width / 2, rig.y - rig.width / 2, rig.width, rig.width)


def photo_side(plants: Sequence[Plant], scene: Scene) -> int:
    """The long side to decode a photo at, so that its smallest plant keeps its detail."""
    smallest = min((max((place(plant, scene) or WHOLE)[2:]) for plant in plants), default=1.0)
    return min(max(round(REGION_SIDE / smallest), LONE_SIDE), LARGEST_SIDE)


def find_plants(
    pixels: Pixels, plants: Sequence[Plant], scene: Scene
) -> tuple[list[Found], NDArray[np.uint8]]:
    """Each plant's leaves, and the picture of labels for the whole photo."""
    places = [place(plant, scene) for plant in plants]
    leaves = vegetation(pixels, scene.segmenter)
    for region in filter(None, places):  # a closer look, as the segmenter works at one size
        around = window(region, pixels.shape, MARGIN)
        leaves[around] = vegetation(np.ascontiguousarray(pixels[around]), scene.segmenter)

    found = claim_places(leaves, places, [plant.region is not None for plant in plants])
    labels = as_bytes(leaves) * np.uint8(OTHER)
    for one in found:
        if one.claim:
            np.copyto(labels[one.window], JUDGED, where=one.claim.mask)
    return found, labels


def claim_places(
    leaves: Mask, places: Sequence[Region | None], bounded: Sequence[bool]
) -> list[Found]:
    found = []
    for region, is_bounded in zip(places, bounded, strict=True):
        around = rows, columns = window(region or WHOLE, leaves.shape, MARGIN)
        inner = None
        if region and is_bounded:
            down, across = window(region, leaves.shape)
            inner = (
                slice(down.start - rows.start, down.stop - rows.start),
                slice(across.start - columns.start, across.stop - columns.start),
            )
        found.append(Found(around, claim(leaves[around], inner)))
    return found
