"""From one capture to what was measured of each plant in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.frames import Capture, PlantFrames
from edge.observation import Observation
from edge.scene import Alignment, Plant, Scene
from edge.vision import checks, measures
from edge.vision.align import GOOD_ENOUGH, Pair
from edge.vision.photo import JUDGED, find_plants, photo_side

__all__ = ["Seen", "Sighting", "observe", "photo_side"]


@dataclass(frozen=True)
class Sighting:
    observation: Observation
    frames: PlantFrames


@dataclass(frozen=True)
class Seen:
    sightings: list[Sighting]
    labels: NDArray[np.uint8] | None  # 255 a judged plant, 128 other vegetation, 0 the rest
    alignment: Alignment | None


def observe(
    capture: Capture, plants: Sequence[Plant], scene: Scene, prior: Alignment | None = None
) -> Seen:
    if capture.photo is None:
        problem = capture.thermal_problem or "there is no photo to find the plant in"
        blank = [
            Observation(
                plant=p.id,
                taken=capture.taken,
                photo_problem=capture.photo_problem,
                thermal_problem=problem,
            )
            for p in plants
        ]
        return Seen([Sighting(one, PlantFrames()) for one in blank], None, None)
    pixels, thermal = capture.photo.pixels, capture.thermal
    found, labels = find_plants(pixels, plants, scene)
    photo_problem = checks.photo_problem(pixels)
    fit = None
    if thermal and not photo_problem and any(one.claim for one in found):
        fit = Pair(pixels, labels == JUDGED, thermal.values).align(scene.alignment or prior)
    aligned = fit if fit and fit.quality >= GOOD_ENOUGH else None
    sightings = []
    for plant, one in zip(plants, found, strict=True):
        if photo_problem or not one.claim:
            empty = Observation(
                plant=plant.id,
                taken=capture.taken,
                photo_problem=photo_problem or "no plant was found in the photo",
                flags=() if photo_problem else ("empty",),
            )
            sightings.append(Sighting(empty, PlantFrames()))
            continue
        canopy = around = None
        if thermal and aligned and thermal.celsius:
            corner = complex(one.window[1].start, one.window[0].start)
            leaves = aligned.placement.between(corner, 0).carry(
                one.claim.mask, thermal.values.shape
            )
            canopy = measures.canopy(thermal.values, leaves)
            around = measures.surroundings(thermal.values, leaves)
        observation = Observation(
            plant=plant.id,
            taken=capture.taken,
            thermal_problem=capture.thermal_problem
            or (
                "the thermal frame does not line up with the photo"
                if thermal and not canopy
                else None
            ),
            cover=float(np.count_nonzero(one.claim.mask) / labels.size),
            colour=measures.colour(pixels[one.window], one.claim.mask),
            canopy_c=canopy.mean if canopy else None,
            canopy_spread_c=canopy.spread if canopy else None,
            minus_contour_c=canopy.minus_contour if canopy else None,
            surroundings_c=around,
            alignment_quality=fit.quality if fit else None,
        )
        frames = PlantFrames(
            pixels[one.window],
            one.claim.mask,
            thermal if canopy else None,
            canopy.core if canopy else None,
        )
        sightings.append(Sighting(observation, frames))
    alignment = (
        aligned.placement.alignment(labels.shape, thermal.values.shape)
        if aligned and thermal
        else None
    )
    return Seen(sightings, labels, alignment)
