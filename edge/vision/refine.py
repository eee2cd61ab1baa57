"""The fine fit: pull the photo's edges onto the thermal frame's, and score the result."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.core.frames import Floats, Mask
from edge.vision.edges import Edges, ThermalEdges, sample
from edge.vision.placement import Placement, Points, within

STEPS = np.arange(-4, 5, dtype=np.float32)  # where an edge is looked for, in pixels of a level
NEARNESS = np.exp(-((STEPS[1:-1, None] / 2.5) ** 2))
AROUND = np.arange(3)[:, None]
DAMPING = 0.5 * np.eye(4)  # holds still what the edges cannot fix, such as the turn of a round pot
CONTEXT_WEIGHT = 0.3
FEWEST_POINTS = 12
ROUNDS = 4


@dataclass(frozen=True)
class Matches:
    """For each of the photo's edge points, the thermal edge that runs the same way nearby."""

    points: Points  # in the thermal frame
    normals: Points
    seen: Mask  # inside the thermal frame
    distance: Floats  # along the normal, in thermal pixels
    clarity: Floats  # 0 for no edge, 1 for one well above the noise


def match(edges: Edges, thermal: ThermalEdges, placement: Placement, level: int) -> Matches:
    slopes, weak = thermal.level(level)
    pitch = 2**level
    points = placement(edges.points)
    normals = (edges.normals * (placement.gain / placement.zoom)).astype(np.complex64)
    # A row for each step, as numpy is slow over many short rows.
    turned = sample(slopes, points / pitch + STEPS[:, None] * normals)
    turned *= normals.conj()
    along = np.abs(turned.real)
    is_peak = (along[1:-1] >= along[:-2]) & (along[1:-1] > along[2:])
    parallel = np.maximum(along[1:-1] - 1.5 * np.abs(turned.imag[1:-1]), 0) * is_peak
    best = (parallel * NEARNESS).argmax(axis=0)

    each = np.arange(points.size)
    before, peak, after = along[best + AROUND, each]
    between = ((after - before) / np.maximum(4 * peak - 2 * (before + after), 1e-9)).clip(-1, 1)
    strength = parallel[best, each] ** 2
    seen = within(points, thermal.shape, margin=1.5 * pitch)
    clarity = seen * strength / (strength + 0.25 * weak * weak)
    return Matches(points, normals, seen, (STEPS[best + 1] + between) * pitch, clarity)


def refine(edges: Edges, thermal: ThermalEdges, placement: Placement, level: int) -> Placement:
    """Robust least squares on the distances across the edges."""
    importance = edges.trust * np.where(edges.on_leaf, 1.0, CONTEXT_WEIGHT)
    for _ in range(ROUNDS):
        found = match(edges, thermal, placement, level)
        weights = importance * found.clarity
        if weights.sum() < FEWEST_POINTS / 4:
            break
        centre = complex(np.dot(weights, found.points) / weights.sum())
        arms = found.points - centre
        radius = float(np.abs(arms).mean()) + 1
        lever = arms * found.normals.conj() / radius
        design = np.array([found.normals.real, found.normals.imag, lever.real, -lever.imag], float)
        step = np.zeros(4)
        for tolerance in (2.0, 1.0, 0.7):
            misses = (found.distance - step @ design) / (tolerance * 2**level)
            weighted = design * (weights / (1 + misses * misses))
            pulls = weighted @ found.distance[:, None]
            step = np.asarray(cv2.solve(weighted @ design.T + DAMPING, pulls)[1], float)[:, 0]
        stretch = 1 + complex(step[2], step[3]) / radius
        shift = centre + stretch * (placement.shift - centre) + complex(step[0], step[1])
        placement = Placement(placement.gain * stretch, shift)
        if np.abs(step).max() < 0.15 * 2**level:
            break
    return placement
