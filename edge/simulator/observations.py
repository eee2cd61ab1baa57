"""What the vision code would measure on the bench, without drawing anything."""

from statistics import median

import numpy as np
from msgspec.structs import replace

from edge.core.observation import Observation
from edge.simulator.bench import Bench, Moment
from edge.simulator.weather import ROUND_MINUTES

VIEW_AREA = 640 * 480  # mm²
LEAF_FILL = 0.54  # a leaf's share of its bounding box, less what other leaves hide
CONTOUR_MIXING = 0.125  # the floor's share in the band along the outline

# Errors of measurement: an imperfect mask, a camera that is not quite where it was.
COVER_ERROR = 0.025
CANOPY_ERROR_C = 0.1
SURROUNDINGS_ERROR_C = 0.1
SURFACE_ERROR_C = 0.15
CONTOUR_ERROR = 0.16  # share of the mixing


def observations(bench: Bench, day: int) -> dict[str, Observation]:
    """One observation of every plant, in the order of the round."""
    return {seen.plant: seen for seen in _observed(bench, day, bench.round(day), ())}


def passes(bench: Bench, day: int, count: int, *, fixed: bool) -> list[Observation]:
    """So many looks at every plant, the last at the window's close.

    A `fixed` rig sees the whole bench in one frame; a gantry visits one pot at a time.
    """
    turns = bench.round(day)
    offsets = [0 if fixed else (turn.taken - turns[0].taken).seconds for turn in turns]
    spare = 60 * ROUND_MINUTES - offsets[-1]
    count = min(count, 60 * ROUND_MINUTES // max(offsets[-1], 1))
    looks = []
    for number, start in enumerate(np.linspace(spare, 0, count).astype(int).tolist()):
        moments = [
            bench.moment(turn.plant, day, start + offset)
            for turn, offset in zip(turns, offsets, strict=True)
        ]
        seen = _observed(bench, day, moments, (number + 1,))
        if fixed:
            shared = median(one.surroundings_c or 0 for one in seen)
            seen = [replace(one, floor_c=one.surroundings_c, surroundings_c=shared) for one in seen]
        looks += seen
    return looks


def _observed(
    bench: Bench, day: int, moments: list[Moment], keys: tuple[int, ...]
) -> list[Observation]:
    leaves = bench.leaves(day)
    covers = (LEAF_FILL * (leaves.length * leaves.width).sum(axis=1) / VIEW_AREA).tolist()
    spreads = [COVER_ERROR, CANOPY_ERROR_C, SURROUNDINGS_ERROR_C, CONTOUR_ERROR]
    spreads += [SURFACE_ERROR_C] * 2
    errors = bench.design.random("errors", day, *keys).normal(0, spreads, (len(covers), 6))
    seen = []
    for moment in moments:
        n = bench.index[moment.plant]
        cover, canopy, around, contour, wet, dry = errors[n].tolist()
        offset, air, surfaces = moment.camera_offset_c, bench.air(moment), bench.design.surfaces
        canopy_c = moment.leaf_c + offset + canopy
        wet_c, dry_c = moment.wet_c + offset + wet, moment.dry_c + offset + dry
        look = Observation(
            plant=moment.plant,
            taken=moment.taken,
            cover=covers[n] * (1 + cover),
            canopy_c=canopy_c,
            surroundings_c=moment.floor_c + offset + around,
            minus_contour_c=CONTOUR_MIXING * (1 + contour) * (moment.leaf_c - moment.floor_c),
            wet_c=wet_c if surfaces else None,
            dry_c=dry_c if surfaces else None,
            cwsi=(canopy_c - wet_c) / (dry_c - wet_c) if surfaces else None,
            air_c=air.celsius if air else None,
            humidity_percent=air.humidity_percent if air else None,
        )
        seen.append(look)
    return seen
