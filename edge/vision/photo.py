"""Finds each plant in a photo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.config.scene import WHOLE, Grid, Plant, Region, Scene
from edge.core.frames import Mask, Pixels
from edge.vision import checks
from edge.vision.masks import JUDGED, OTHER, Window, as_bytes, window
from edge.vision.ownership import MARGIN, PlantMask, plant_mask
from edge.vision.placement import footprint
from edge.vision.segment import vegetation

LONE_SIDE = 400
REGION_SIDE = 200
LARGEST_SIDE = 2000  # which bounds the memory that one photo takes
NARROW = 0.4  # a thermal frame this narrow in the photo marks the place of a lone plant


@dataclass(frozen=True)
class PhotoPlants:
    pixels: Pixels
    labels: NDArray[np.uint8]
    masks: list[PlantMask | None]  # one for each plant; None for an empty place
    problem: str | None  # why the photo gives no evidence


def photo_side(plants: Sequence[Plant], scene: Scene) -> int:
    """The long side to decode a photo at, so that its smallest plant keeps its detail."""
    sides = [REGION_SIDE / max(plant.region[2:]) for plant in plants if plant.region]
    if scene.alignment and scene.alignment.width <= NARROW:
        sides.append(REGION_SIDE / scene.alignment.width)
    return min(round(max([LONE_SIDE, *sides])), LARGEST_SIDE)


def find_plants(pixels: Pixels, plants: Sequence[Plant], scene: Scene) -> PhotoPlants:
    lone_place = WHOLE
    if scene.alignment and scene.alignment.width <= NARROW:
        lone_place = footprint(scene.alignment, pixels.shape)
    places = [plant.region or lone_place for plant in plants]
    leaves = vegetation_up_close(pixels, places, scene.segmenter)

    labels = as_bytes(leaves) * np.uint8(OTHER)
    masks = []
    for plant, place in zip(plants, places, strict=True):
        found = plant_mask(leaves, place, bounded=plant.region is not None)
        if found:
            np.copyto(labels[found.window], JUDGED, where=found.mask)
        masks.append(found)

    problem = checks.photo_problem(pixels)
    if problem is None and checks.is_blown_out(pixels, labels == JUDGED if any(masks) else None):
        problem = checks.BLOWN_OUT
    return PhotoPlants(pixels, labels, masks, problem)


def vegetation_in_tiles(pixels: Pixels, segmenter: str | None) -> Mask:
    """For a wide view in which the plants' places are not yet known."""
    return vegetation_up_close(pixels, list(Grid(rows=4, columns=5).cells().values()), segmenter)


def vegetation_up_close(pixels: Pixels, places: Sequence[Region], segmenter: str | None) -> Mask:
    """The segmenter works at one size, so each place gets a look of its own."""

    def look(crop: Window) -> Mask:
        return vegetation(pixels[crop], segmenter)

    leaves = vegetation(pixels, segmenter)
    looked = np.zeros_like(leaves)
    for place in places:
        around, inside = window(place, leaves.shape, MARGIN), window(place, leaves.shape)
        if leaves[around].size < leaves.size / 2:
            np.copyto(leaves[around], look(around), where=~looked[around])
            looked[inside] = True
    return leaves
