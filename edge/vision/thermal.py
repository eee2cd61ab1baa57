"""Finds each plant in a thermal frame: through the photo where there is one, or else alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.config.scene import WHOLE, Alignment, Plant, Region
from edge.core.frames import Floats, Mask, Thermal
from edge.vision.align import GOOD_ENOUGH, Fit, Pair, align
from edge.vision.contrast import contradicts, shows_another_scene
from edge.vision.edges import ThermalEdges
from edge.vision.masks import JUDGED, Window, corner, fitted, halved, rim, window
from edge.vision.ownership import PlantMask
from edge.vision.photo import PhotoPlants
from edge.vision.placement import Placement, Shape
from edge.vision.silhouette import find_silhouette

ALIGNED_SIDE = 600  # the fewest photo pixels across the thermal frame that are kept for it
CUT_OFF = 0.97  # a plant is cut off if the thermal frame holds less of it than this
LEAST_IN_FRAME = 0.25
CLOSED_CANOPY = 0.9  # leaves that fill this much of a fixed rig's thermal frame need no outline
MAX_AGAINST = 0.34  # the share of a view's plants that may contradict an unconfirmed alignment

MISALIGNED = "the thermal frame does not line up with the photo"
OUTSIDE = "the plant is outside the thermal frame"
INDISTINCT = "no plant can be told from its pot and the bench in the thermal frame alone"
UNPLACED = "without a photo or a calibration, the plant's place in the thermal frame is unknown"


@dataclass(frozen=True)
class Located:
    """A plant's leaves in the thermal frame, or the reason why they cannot be given."""

    leaves: PlantMask | None = None
    problem: str | None = None
    cut_off: bool = False
    quality: float | None = None


@dataclass(frozen=True)
class ThermalPlants:
    located: list[Located]  # one for each plant
    vegetation: Mask | None = None  # neighbours included
    alignment: Alignment | None = None


def through_photo(photo: PhotoPlants, thermal: Thermal, rig: Alignment | None) -> ThermalPlants:
    """`rig` is where a fixed rig's frames line up. It stands unless this pair contradicts it."""
    masks = [plant for plant in photo.masks if plant]
    if not masks:
        return ThermalPlants([Located()] * len(photo.masks))
    shape, lone = thermal.values.shape, len(photo.masks) == 1
    edges, shapes = ThermalEdges(thermal.values), (photo.labels.shape, shape)
    fit = _align_whole(photo, edges, rig, len(masks))
    misaligned = Located(problem=MISALIGNED, quality=fit.quality)
    rejected = ThermalPlants([misaligned if plant else Located() for plant in photo.masks])
    if fit.good:
        placement = fit.placement
    elif rig:
        placement = Placement.of(rig, *shapes)
    else:
        return rejected
    vegetation = placement.warp_mask(photo.labels > 0, shape)
    confirmed = fit.good or vegetation.mean() > CLOSED_CANOPY
    if not confirmed and shows_another_scene(thermal, photo.pixels, placement, vegetation):
        return rejected

    def locate(plant: PlantMask) -> Located:
        own = Fit(placement.between(corner(plant.window), 0), fit.quality)
        quality, trusted = fit.quality, confirmed
        if len(masks) > 1:  # lenses bend and plants differ in height, so each gets a correction
            closer = Pair(photo.pixels[plant.window], plant.mask, edges).near(own.placement, 1)
            if closer.quality >= GOOD_ENOUGH:
                return _project(plant, closer, shape, lone)
            quality = closer.quality
            trusted = confirmed and (plant.touching or quality >= GOOD_ENOUGH / 2)
        found = _project(plant, own, shape, lone)
        if not trusted and found.leaves and contradicts(thermal, found.leaves, vegetation):
            return Located(problem=MISALIGNED, quality=quality)
        return found

    located = [locate(plant) if plant else Located() for plant in photo.masks]
    against = sum(one.problem == MISALIGNED for one in located)
    # Some plants agree with any alignment by chance, so a view stands or falls as a whole.
    agreeing = sum(bool(one.leaves) for one in located)
    if not confirmed and against > MAX_AGAINST * (against + agreeing):
        return rejected
    return ThermalPlants(located, vegetation, placement.alignment(*shapes) if fit.good else None)


def _align_whole(
    photo: PhotoPlants, edges: ThermalEdges, prior: Alignment | None, plants: int
) -> Fit:
    """A whole bench is lined up at a size that a thermal frame can match."""
    side = ALIGNED_SIDE / min(prior.width if prior else 1, 1)
    pixels, leaves = halved(photo.pixels, side), photo.labels == JUDGED
    if pixels is photo.pixels:
        return align(pixels, leaves, edges, prior, plants)
    fit = align(pixels, fitted(leaves, pixels.shape), edges, prior, plants)
    found = fit.placement.alignment(pixels.shape, edges.shape)
    return replace(fit, placement=Placement.of(found, leaves.shape, edges.shape))


def alone(
    values: Floats, plants: Sequence[Plant], rig: Alignment | None, photo: Shape | None
) -> ThermalPlants:
    """`photo` is the shape of the photo that the plants' regions refer to, if they do."""
    located = []
    vegetation = np.zeros(values.shape, bool)
    for plant in plants:
        place = plant.region or WHOLE
        if plant.region and photo:
            if rig is None:
                located.append(Located(problem=UNPLACED))
                continue
            place = Placement.of(rig, photo, values.shape).region(place, photo, values.shape)
        if not (0 < place[0] + place[2] / 2 < 1 and 0 < place[1] + place[3] / 2 < 1):
            located.append(Located(problem=OUTSIDE, cut_off=True))
        elif found := find_silhouette(values, place):
            own = np.zeros_like(vegetation)
            own[found.window] = found.mask
            vegetation |= own
            located.append(Located(found, cut_off=bool(rim(own).any())))
        else:
            located.append(Located(problem=INDISTINCT))
    return ThermalPlants(located, vegetation)


def _project(plant: PlantMask, fit: Fit, thermal: Shape, whole_frame: bool) -> Located:
    covered: Region = fit.placement.region(WHOLE, plant.mask.shape, thermal)
    crop: Window = window(WHOLE if whole_frame else covered, thermal)
    size = crop[0].stop - crop[0].start, crop[1].stop - crop[1].start
    mask = fit.placement.between(0, corner(crop)).warp_mask(plant.mask, size)
    share = fit.placement.share_within(plant.mask, thermal)
    if share < LEAST_IN_FRAME and mask.mean() < 0.5:
        return Located(problem=OUTSIDE, cut_off=True, quality=fit.quality)
    leaves = replace(plant, window=crop, mask=mask)
    return Located(leaves, cut_off=share < CUT_OFF, quality=fit.quality)
