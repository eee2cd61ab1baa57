"""Pictures of all that is not plant: floor, rack, drip line, pots and tags. A pixel is 1 mm."""

from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np

from edge.simulator.sprites import Sprite, clouds

FLOOR_SHAPE = 480, 1680  # one rack, mirrored at its edges to go on for ever


@lru_cache(8)
def floor_sprite(seed: int, kind: int) -> Sprite:
    random = np.random.default_rng([seed, kind])
    colour, heat = _concrete(random)
    _rack(random, colour, heat)
    _drip_line(random, colour, heat)
    return Sprite(colour, heat, np.ones(FLOOR_SHAPE, bool))


def _concrete(random: np.random.Generator) -> tuple[Any, Any]:
    height, width = FLOOR_SHAPE
    half = height // 2, width // 2
    colour = np.full((*half, 3), (205, 208, 212), np.float32)
    heat = 0.2 * clouds(random, half, 120, 30)
    stains = (
        ((150, 158, 168), 0.5, 9.0, 0.1),  # bare cement
        ((172, 184, 150), 0.2, 0.6, -0.1),  # old paint and algae
        ((98, 108, 130), 1.0, 1.8, -1.3),  # damp mud
    )
    for stain, rarity, sharpness, warmth in stains:
        pattern = clouds(random, half, 130, 45, 14, 5, 2)
        share = 0.85 * np.clip((pattern - rarity) * sharpness, 0, 1)
        colour += share[..., None] * (np.array(stain, np.float32) - colour)
        heat += warmth * cv2.blur(share, (9, 9))
    grain = 1 + 0.02 * clouds(random, FLOOR_SHAPE, 9, 3) + 0.025 * clouds(random, FLOOR_SHAPE, 1.3)
    planes = (cv2.resize(plane, (width, height)) * grain for plane in cv2.split(colour))
    concrete = cv2.merge([cv2.convertScaleAbs(plane) for plane in planes])
    for x, y, size, shade in random.random((700, 4)).tolist():  # crumbs of soil
        dark = 60 + 110 * shade
        centre = int(x * width), int(y * height)
        cv2.circle(concrete, centre, int(2.3 * size**4), (dark, dark + 6, dark + 18), -1)
    return concrete, cv2.resize(heat, (width, height))


def _rack(random: np.random.Generator, colour: Any, heat: Any) -> None:
    width = FLOOR_SHAPE[1]
    rust = random.uniform((45, 52, 85), (62, 75, 125))
    wires = [[(0, y), (width, y)] for y in (112, 124, 146, 215, 285, 352, 372, 386)]
    for x in range(35, width, 70):
        wires.append([(x + 14, 146), (x, 102), (x - 2, 250), (x, 396), (x + 14, 352)])
    for wire in wires:
        points = [(np.array(wire) + random.normal(0, 1.5, (len(wire), 2))).astype(np.int32)]
        shade = rust * random.uniform(0.8, 1.2)
        cv2.polylines(colour, points, False, (0.8 * shade).tolist(), 2, cv2.LINE_AA)
        cv2.polylines(colour, points, False, (1.2 * shade).tolist(), 1, cv2.LINE_AA)
        cv2.polylines(heat, points, False, (1.0,), 2)


def _drip_line(random: np.random.Generator, colour: Any, heat: Any) -> None:
    xs = np.arange(0, FLOOR_SHAPE[1] + 1, 20)
    ys = random.uniform(305, 340) + 12 * np.sin(xs / 260 + random.uniform(0, 6))
    line = np.stack([xs, ys], axis=1).astype(np.int32)
    cv2.polylines(colour, [line], False, (42, 35, 32), 14, cv2.LINE_AA)
    cv2.polylines(colour, [line - np.array([0, 3], np.int32)], False, (84, 72, 64), 3, cv2.LINE_AA)
    cv2.polylines(heat, [line], False, (5.5,), 14)  # black plastic in the sun
    turn = np.linspace(0, np.pi / 2, 12)
    for x, y in line[8::21].tolist():
        tube = np.stack([x + 130 * np.sin(turn), y - 90 + 90 * np.cos(turn)], axis=1)
        cv2.polylines(colour, [tube.astype(np.int32)], False, (45, 40, 38), 2, cv2.LINE_AA)
        cv2.polylines(heat, [tube.astype(np.int32)], False, (2.5,), 3)


@cache
def pot_sprite(kind: int) -> Sprite:
    """Its heat is above that of the wet soil."""
    random = np.random.default_rng(kind)
    radius = np.hypot(*np.mgrid[-48:48, -48:48])
    crumbs = clouds(random, (96, 96), 5, 2)
    colour = (1 + 0.35 * crumbs)[..., None] * (30.0, 34, 44)
    colour[clouds(random, (96, 96), 2) > 1.9] = 140, 155, 170  # perlite
    colour[radius > 40] = 40, 52, 105
    colour[radius > 43] = 62, 88, 172
    return Sprite(colour, 0.25 * crumbs + 5 * np.clip((radius - 37) / 6, 0, 1), radius < 47)


@lru_cache(256)
def tag_sprite(number: int) -> Sprite:
    """It bears the pot's place on the rack, which says nothing of the treatment."""
    colour = np.full((28, 110, 3), (248, 238, 236), np.uint8)
    cv2.putText(colour, str(number), (24, 21), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (60, 45, 45), 2)
    y, x = np.mgrid[-14:14, 0:110]
    half_width = np.interp(x, [0, 16, 88, 92, 98, 109], [1, 12, 12, 3, 9, 5])
    return Sprite(colour, np.zeros(x.shape), np.abs(y) < half_width)


@cache
def surface_sprite() -> Sprite:
    """A square of grey cloth."""
    weave = 1 + 0.04 * clouds(np.random.default_rng(0), (32, 32), 1.5)
    return Sprite(weave[..., None] * (150, 150, 150), np.zeros((32, 32)), np.ones((32, 32), bool))
