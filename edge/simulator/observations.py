"""What the vision code would measure on the bench, without drawing anything."""

import numpy as np

from edge.observation import Observation
from edge.simulator.bench import Bench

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
    leaves = bench.leaves(day)
    covers = (LEAF_FILL * (leaves.length * leaves.width).sum(axis=1) / VIEW_AREA).tolist()
    spreads = [COVER_ERROR, CANOPY_ERROR_C, SURROUNDINGS_ERROR_C, CONTOUR_ERROR]
    spreads += [SURFACE_ERROR_C] * 2
    errors = bench.design.random("errors", day).normal(0, np.array(spreads), (len(covers), 6))
    seen = {}
    for moment in bench.round(day):
        n = bench.index[moment.plant]
        cover, canopy, around, contour, wet, dry = errors[n].tolist()
        offset, air, surfaces = moment.camera_offset_c, bench.air(moment), bench.design.surfaces
        canopy_c = moment.leaf_c + offset + canopy
        wet_c, dry_c = moment.wet_c + offset + wet, moment.dry_c + offset + dry
        seen[moment.plant] = Observation(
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
    return seen
