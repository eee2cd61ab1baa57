"""Leaves of an invented species: an outline, a colour and markings."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from training.segmenter.render.canvas import sprite
from training.segmenter.render.textures import Field, colour, grid, log_uniform, mix, noise, step

# How often, then hue in degrees, saturation and value.
_FOLIAGE = (
    (0.36, (78, 125), (0.30, 0.80), (0.25, 0.75)),  # green
    (0.11, (62, 90), (0.45, 0.95), (0.40, 0.90)),  # young or pale
    (0.17, (66, 140), (0.25, 0.70), (0.12, 0.30)),  # very dark
    (0.12, (95, 165), (0.14, 0.40), (0.30, 0.85)),  # waxy
    (0.12, (75, 135), (0.16, 0.50), (0.75, 1.00)),  # sunlit
    (0.05, (48, 66), (0.50, 0.90), (0.50, 0.90)),  # yellowing
    (0.07, (280, 355), (0.22, 0.65), (0.12, 0.50)),  # purple
)
_MARKINGS = (
    (0.40, (325, 395), (0.30, 0.75), (0.12, 0.40)),  # maroon
    (0.28, (45, 68), (0.45, 0.90), (0.55, 0.95)),  # chlorotic
    (0.18, (22, 42), (0.40, 0.75), (0.30, 0.70)),  # scorched
    (0.14, (50, 110), (0.05, 0.30), (0.70, 0.95)),  # variegated
)


def foliage_colour(rng: Generator) -> Field:
    return colour(rng, *_FOLIAGE[rng.choice(len(_FOLIAGE), p=[row[0] for row in _FOLIAGE])][1:])


def _marking_colour(rng: Generator) -> Field:
    return colour(rng, *_MARKINGS[rng.choice(len(_MARKINGS), p=[row[0] for row in _MARKINGS])][1:])


@dataclass(frozen=True)
class Species:
    paint: Field
    marking: Field | None
    width: float  # as a share of the length
    widest_at: float
    pointedness: float
    lobes: float
    lobe_depth: float
    veins: float
    gloss: float
    relief: float
    rim: float  # how much lighter or darker the very edge is


def invent_species(rng: Generator, paint: Field, grassy: bool) -> Species:
    lobed = not grassy and rng.random() < 0.3
    rounded = not grassy and rng.random() < 0.35
    return Species(
        paint=paint,
        marking=_marking_colour(rng) if rng.random() < 0.3 else None,
        width=log_uniform(rng, 0.025, 0.13)
        if grassy
        else rng.uniform(0.55 if rounded else 0.25, 0.98),
        widest_at=rng.uniform(0.3, 0.68),
        pointedness=0.4 if grassy else log_uniform(rng, 0.42, 0.55 if rounded else 1),
        lobes=log_uniform(rng, 2.5, 12),
        lobe_depth=log_uniform(rng, 0.1, 0.85) if lobed else 0,
        veins=log_uniform(rng, 0.015, 0.6),
        gloss=log_uniform(rng, 0.01, 0.9),
        relief=rng.uniform(0.25, 1.3),
        rim=rng.normal(0, 0.22),
    )


def leaf(rng: Generator, species: Species, length: float) -> tuple[Field, float]:
    """A sprite with its stalk end on the left, and the sprite's width for a length of one."""
    bend = rng.normal(0, 0.1 if species.width < 0.15 else 0.05)
    breadth = species.width * 1.15 + 2 * abs(bend)
    shape = max(6, int(length * breadth)), max(8, int(length))
    x, y = grid(*shape)
    u = (x + 1) / 2
    v = y * (breadth / 2) - bend * 4 * u * (1 - u)
    v = v + noise(rng, shape, length / 3, 3) * (species.width * rng.uniform(0, 0.04))
    half_width = _half_width(species, u, v)
    alpha = step((half_width - np.abs(v)) * shape[1] - 0.1) * (np.abs(x) < 1)
    across = np.clip(v / (half_width + 0.02), -1, 1)

    paint = species.paint * _shift(rng, noise(rng, shape, length, 2))
    if species.marking is not None and rng.random() < 0.8:
        paint = mix(paint, species.marking, _marks(rng, across, u, length))
    side_veins = np.cos((u - np.abs(v) * rng.uniform(0.4, 1.5)) * (2 * math.pi * species.lobes))
    veins = np.maximum(
        step(max(0.5, length * 0.014) * (1.2 - u) - np.abs(v) * length, 1.5),
        step(side_veins - 0.97, 0.12) * rng.uniform(0, 0.7),
    )
    paint = mix(paint, np.minimum(species.paint * 1.5 + 0.18, 1), veins * species.veins * 1.5)

    relief = (
        across * rng.normal(0, 0.15)
        + np.tanh(across * 12) * rng.normal(0, 0.09)
        + x * rng.normal(0, 0.14)
        + across**4 * rng.normal(0, 0.12)
        + step(1.5 - (half_width - np.abs(v)) * shape[1], 2) * species.rim
        + side_veins * rng.normal(0, 0.025)
        + noise(rng, shape, length * log_uniform(rng, 0.12, 0.7), 2) * log_uniform(rng, 0.02, 0.16)
        + noise(rng, shape, 25, 0.5) * log_uniform(rng, 0.005, 0.05)
    )
    if rng.random() < 0.25:  # a fold, or another leaf's shadow
        relief -= (
            step(noise(rng, shape, length, 3) - 0.4, log_uniform(rng, 0.05, 1)) * rng.random() * 0.7
        )
    paint = paint * np.exp(relief * species.relief)[..., None]
    glint = step(relief / (relief.std() + 1e-6) - rng.uniform(0.6, 2), rng.uniform(0.8, 3))
    sky = colour(rng, (170, 230), (0, 0.2), (0.6, 1)) * min(1, species.paint.max() * 2.5)
    return sprite(mix(paint, sky, glint * species.gloss), alpha, is_plant=True), breadth


def _half_width(species: Species, u: Field, v: Field) -> Field:
    skewed = u ** (math.log(0.5) / math.log(species.widest_at))
    outline = np.maximum(4 * skewed * (1 - skewed), 0) ** species.pointedness
    notches = 1 - np.abs(np.sin((u - np.abs(v) * 0.6) * (math.pi * species.lobes)))
    half_width: Field = species.width / 2 * outline * (1 - species.lobe_depth * notches)
    return half_width


def _shift(rng: Generator, field: Field) -> Field:
    """Gains that move a colour between yellower and bluer."""
    gains: Field = 1 + field[..., None] * (
        np.array([-1, 0.2, 1], np.float32) * log_uniform(rng, 0.01, 0.1)
    )
    return gains


def _marks(rng: Generator, across: Field, u: Field, length: float) -> Field:
    """Blotches, spots, margins or tips."""
    size = length * log_uniform(rng, 0.05, 0.5)
    field = noise(rng, across.shape, size, 1.5, stretch=log_uniform(rng, 1, 4))
    bias = (-0.8 - np.abs(across), np.abs(across) * 4 - 3.2, u * 7 - 5, -0.9)[rng.integers(4)]
    return step(field + bias + rng.normal(0, 0.4), log_uniform(rng, 0.2, 3)) * rng.uniform(0.6, 1)
