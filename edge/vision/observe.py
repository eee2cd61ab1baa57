"""From one capture to what was measured of each plant in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from edge.config.scene import Alignment, Plant, Scene, Surfaces
from edge.core.frames import Capture, Mask, PlantFrames, Thermal
from edge.core.observation import Flag, Observation, rounded
from edge.vision import checks, measures
from edge.vision.ownership import PlantMask
from edge.vision.photo import PhotoPlants, find_plants
from edge.vision.thermal import Located, ThermalPlants, alone, through_photo

EMPTY = "its place is empty: no plant was found in the photo"
TOO_THIN = "the leaves are too small for the thermal camera"
NO_DEGREES = "the thermal frame holds raw counts, with no clear wet and dry surfaces to scale them"
USUAL_PHOTO = (3000, 4000)  # only its proportions matter, and only where the photo is missing


@dataclass(frozen=True)
class PlantLook:
    observation: Observation
    frames: PlantFrames


@dataclass(frozen=True)
class ViewAnalysis:
    looks: list[PlantLook]  # in the order of the plants
    labels: NDArray[np.uint8] | None  # 255 a judged plant, 128 other vegetation, 0 the rest
    alignment: Alignment | None  # None unless the two frames' own edges lined them up
    full_size: tuple[int, int] | None = None  # the upright photo file's width and height


def observe(
    capture: Capture, plants: Sequence[Plant], scene: Scene, prior: Alignment | None = None
) -> ViewAnalysis:
    """Pure and thread-safe. A prior is where earlier pairs lined up, and is tried first."""
    photo = find_plants(capture.photo.pixels, plants, scene) if capture.photo else None
    thermal = _thermal_plants(capture, photo, plants, scene, prior)
    shared = _shared(capture, photo, thermal, scene.surfaces)
    floor = None
    if len(plants) > 1 and thermal.vegetation is not None:
        floor = measures.clear_of(thermal.vegetation)
    looks = []
    for n, plant in enumerate(plants):
        look = PlantLook(structs.replace(shared, plant=plant.id), PlantFrames())
        if photo and not photo.problem:
            look = _with_photo(look, photo, photo.masks[n])
        if capture.thermal:
            look = _with_thermal(look, capture.thermal, thermal.located[n], scene.surfaces)
            if floor is not None:
                look = _with_floor(look, capture.thermal, thermal.located[n], floor)
        looks.append(look)
    full_size = capture.photo.full_size if capture.photo else None
    return ViewAnalysis(looks, photo.labels if photo else None, thermal.alignment, full_size)


def observe_safely(
    capture: Capture, plants: Sequence[Plant], scene: Scene, prior: Alignment | None
) -> ViewAnalysis:
    """A frame that breaks the vision code costs that capture, not the round or the replay."""
    try:
        return observe(capture, plants, scene, prior)
    except (cv2.error, ArithmeticError, LookupError, ValueError) as error:
        problem = f"the frames could not be analysed ({type(error).__name__}); please report this"
        blank = Capture(capture.view, capture.taken, photo_problem=problem, thermal_problem=problem)
        return observe(blank, plants, scene)


def _thermal_plants(
    capture: Capture,
    photo: PhotoPlants | None,
    plants: Sequence[Plant],
    scene: Scene,
    prior: Alignment | None,
) -> ThermalPlants:
    if capture.thermal is None:
        return ThermalPlants([])
    if problem := checks.thermal_problem(capture.thermal):
        return ThermalPlants([Located(problem=problem)] * len(plants))
    values = capture.thermal.values
    rig = scene.alignment or prior
    if photo and not photo.problem:
        return through_photo(photo, capture.thermal, rig)
    if photo:
        return alone(values, plants, rig, photo.labels.shape)
    return alone(values, plants, rig, USUAL_PHOTO if rig or capture.photo_problem else None)


def _shared(
    capture: Capture, photo: PhotoPlants | None, thermal: ThermalPlants, surfaces: Surfaces
) -> Observation:
    """What holds for every plant in the view."""
    shared = Observation(
        plant="",
        taken=capture.taken,
        photo_problem=photo.problem if photo else capture.photo_problem,
        thermal_problem=capture.thermal_problem,
        photo_digest=checks.digest(photo.pixels) if photo else None,
        thermal_digest=checks.digest(capture.thermal.values) if capture.thermal else None,
        air_c=capture.air.celsius if capture.air else None,
        humidity_percent=capture.air.humidity_percent if capture.air else None,
    )
    if not (capture.thermal and capture.thermal.celsius) or thermal.vegetation is None:
        return shared
    values = capture.thermal.values
    return structs.replace(
        shared,
        surroundings_c=rounded(measures.surroundings(values, thermal.vegetation)),
        wet_c=rounded(measures.surface(values, surfaces.wet)),
        dry_c=rounded(measures.surface(values, surfaces.dry)),
    )


def _with_photo(look: PlantLook, photo: PhotoPlants, plant: PlantMask | None) -> PlantLook:
    if plant is None:
        empty = structs.replace(look.observation, photo_problem=EMPTY, flags=("empty",))
        return replace(look, observation=empty)
    pixels = photo.pixels[plant.window]
    observation = structs.replace(
        look.observation,
        flags=("touching",) if plant.touching else (),
        cover=round(int(np.count_nonzero(plant.mask)) / photo.labels.size, 8),
        colour=measures.colour(pixels, plant.mask),
    )
    return PlantLook(observation, PlantFrames(pixels, plant.mask))


def _with_floor(look: PlantLook, thermal: Thermal, located: Located, floor: Mask) -> PlantLook:
    if not (thermal.celsius and located.leaves):
        return look
    place = located.leaves.window
    floor_c = measures.floor_around(thermal.values[place], located.leaves.mask, floor[place])
    return replace(look, observation=structs.replace(look.observation, floor_c=rounded(floor_c)))


def _with_thermal(
    look: PlantLook, thermal: Thermal, located: Located, surfaces: Surfaces
) -> PlantLook:
    leaves, flags = located.leaves, set[Flag](look.observation.flags)
    if located.cut_off:
        flags.add("cut_off")
    if leaves and leaves.touching:
        flags.add("touching")
    observation = structs.replace(
        look.observation,
        flags=tuple(sorted(flags)),
        thermal_problem=located.problem,
        alignment_quality=rounded(located.quality),
    )
    if leaves is None:
        return PlantLook(observation, look.frames)

    own = replace(thermal, values=thermal.values[leaves.window])
    canopy = measures.canopy(own.values, leaves.mask)
    cwsi = measures.cwsi(thermal, canopy.mean, surfaces) if canopy else None
    if canopy is None or (cwsi is None and not thermal.celsius):
        problem = NO_DEGREES if canopy else TOO_THIN
        return PlantLook(structs.replace(observation, thermal_problem=problem), look.frames)
    observation = structs.replace(observation, cwsi=rounded(cwsi))
    if thermal.celsius:
        observation = structs.replace(
            observation,
            canopy_c=rounded(canopy.mean),
            canopy_spread_c=rounded(canopy.std),
            minus_contour_c=rounded(canopy.minus_contour),
        )
    return PlantLook(observation, replace(look.frames, thermal=own, thermal_mask=canopy.core))
