"""Whole scenes: a ground, clutter, pots, plants and light."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from training.segmenter.render import grounds, props
from training.segmenter.render.canvas import SIDE, Canvas, Point, along
from training.segmenter.render.leaves import foliage_colour
from training.segmenter.render.plants import Crop
from training.segmenter.render.textures import (
    Field,
    blur,
    colour,
    grid,
    log_uniform,
    noise,
    sample,
    step,
)

_CLUTTER = (
    (props.board, 0.3),
    (props.board, 0.2),
    (props.rack, 0.22),
    (props.pipe, 0.35),
    (props.pipe, 0.15),
    (props.lid, 0.4),
    (props.bin_or_sack, 0.25),
    (props.tag, 0.3),
    (props.colour_card, 0.05),
    (props.stones, 0.08),
)


class Scenes:
    """Photos and scenes alike are 8-bit blue, green, red and vegetation."""

    def __init__(self, photos: Sequence[Field]) -> None:
        self._soils = [soil for soil in map(grounds.bare_soil, photos) if soil is not None]

    def draw(self, rng: Generator) -> Field:
        kinds = self._field, self._bench, self._canopy, self._raft, self._cut_out
        canvas = kinds[rng.choice(len(kinds), p=[0.27, 0.52, 0.11, 0.085, 0.015])](rng)
        canvas.layers[..., :3] *= _light(rng)
        highlights = float(np.percentile(canvas.layers[::4, ::4, :3], 98))
        canvas.layers[..., :3] *= min(3, (0.85 / (highlights + 0.01)) ** rng.uniform(0.3, 1))
        scene: Field = (np.clip(canvas.layers, 0, 1) * 255 + 0.5).astype(np.uint8)
        return scene

    def _soil(self, rng: Generator, side: int = SIDE) -> Field:
        return grounds.soil(rng, side, self._soils)

    def _field(self, rng: Generator) -> Canvas:
        canvas = _canvas(rng, self._soil(rng))
        for prop, chance in (props.stones, 0.6), (props.straw, 0.5), (props.pipe, 0.12):
            if rng.random() < chance:
                prop(canvas)
        for radius in sorted(
            log_uniform(rng, 12, 170) for _ in range(rng.choice(4, p=[0.06, 0.3, 0.34, 0.3]))
        ):
            crop = Crop(canvas, foliage_colour(rng), radius)
            for _ in range(rng.integers(2, 4 + int(200 / radius))):
                crop.grow(canvas.anywhere())
        return canvas

    def _bench(self, rng: Generator) -> Canvas:
        canvas = _canvas(rng, self._floor(rng))
        for prop, chance in _CLUTTER:
            if rng.random() < chance:
                prop(canvas)
        radius = log_uniform(rng, 60, 280) if rng.random() < 0.72 else log_uniform(rng, 14, 60)
        pot_radius = min(170, radius * log_uniform(rng, 0.35, 1.8))
        places = _places(rng, max(radius * 0.8, pot_radius))
        if rng.random() < 0.22:  # a backdrop that does not fill the view
            props.backdrop(canvas)
        if rng.random() < 0.22:
            _plant_shadow(canvas)
        if rng.random() < 0.8:
            self._pots(canvas, places, pot_radius)
        if rng.random() < 0.3:
            props.tag(canvas, along(places[0], rng.uniform(0, math.tau), pot_radius * 0.6))
        if rng.random() < 0.9:
            crop = Crop(canvas, foliage_colour(rng), radius)
            for place in places:
                if rng.random() < 0.93:
                    crop.grow(place)
        if rng.random() < 0.1:
            (props.tag, props.pipe)[rng.integers(2)](canvas)
        return canvas

    def _floor(self, rng: Generator) -> Field:
        kind = rng.random()
        if kind < 0.27:
            return grounds.concrete(rng, SIDE)
        if kind < 0.55:
            return grounds.sheet(rng, SIDE, colour(rng, (0, 360), (0, 0.1), (0.55, 1.5)))
        if kind < 0.8:
            return grounds.sheet(rng, SIDE, grounds.plastic_colour(rng))
        return grounds.wood(rng, SIDE) if kind < 0.87 else self._soil(rng)

    def _pots(self, canvas: Canvas, places: Sequence[Point], radius: float) -> None:
        rng = canvas.rng
        picture = props.pot(canvas, radius, self._soil(rng, int(radius * 2) + 4))
        size = radius * 2, radius * 2 * rng.uniform(0.8, 1)
        for place in places:
            canvas.place(picture, place, rng.integers(4) * math.pi / 2, size, radius / 4)

    def _canopy(self, rng: Generator) -> Canvas:
        canvas = _canvas(rng, self._soil(rng) * rng.uniform(0.4, 1))
        canvas.shadow_depth *= 0.6
        sunlit = rng.random() < 0.45
        paint = colour(rng, (75, 150), (0.25, 0.55), (0.5, 0.9)) if sunlit else foliage_colour(rng)
        Crop(canvas, paint, log_uniform(rng, 90, 280)).carpet(log_uniform(rng, 1.2, 6))
        if rng.random() < 0.55:  # from further off
            canvas.layers = sample(
                rng, blur(canvas.layers, 0.7), (SIDE, SIDE), log_uniform(rng, 0.33, 0.7)
            )
        if sunlit:
            glints = step(
                noise(rng, (SIDE, SIDE), log_uniform(rng, 6, 20), 2) - rng.uniform(0.6, 2)
            )
            canvas.layers[..., :3] += (glints * canvas.layers[..., 3])[..., None] * 0.4
            haze = colour(rng, (0, 360), (0, 0.1), (0, 0.4))
            canvas.layers[..., :3] = canvas.layers[..., :3] * rng.uniform(0.9, 1.5) + haze
        return canvas

    def _raft(self, rng: Generator) -> Canvas:
        """Hydroponics: seedlings in plugs, set into a board bright enough to darken them."""
        board = grounds.sheet(rng, SIDE, colour(rng, (0, 360), (0, 0.05), (0.8, 1.2)))
        canvas = _canvas(rng, board)
        for prop in props.board, props.lid, props.lid, props.lid, props.pipe:
            if rng.random() < 0.55:
                prop(canvas)
        radius = log_uniform(rng, 25, 260)
        crop = Crop(canvas, foliage_colour(rng) * rng.uniform(0.5, 1), radius)
        plug_radius = rng.uniform(16, 44)
        for place in _places(rng, max(radius, plug_radius * 2)):
            props.plug(canvas, place, plug_radius)
            if rng.random() < 0.85:
                crop.grow(place)
        return canvas

    def _cut_out(self, rng: Generator) -> Canvas:
        canvas = _canvas(rng, np.zeros((SIDE, SIDE, 3), np.float32))
        Crop(canvas, foliage_colour(rng), log_uniform(rng, 50, 200)).grow((SIDE / 2, SIDE / 2))
        return canvas


def _canvas(rng: Generator, ground: Field) -> Canvas:
    return Canvas(rng, np.dstack([ground, np.zeros((SIDE, SIDE), np.float32)]))


def _plant_shadow(canvas: Canvas) -> None:
    """The shadow of a plant that stands outside the picture."""
    rng = canvas.rng
    outside = _canvas(rng, np.zeros((SIDE, SIDE, 3), np.float32))
    Crop(outside, foliage_colour(rng), log_uniform(rng, 60, 200)).grow(canvas.anywhere())
    shadow = blur(outside.layers[..., 3], log_uniform(rng, 0.6, 4))
    canvas.layers[..., :3] *= 1 - shadow[..., None] * _loss_in_shade(rng) * rng.uniform(0.3, 1)


def _loss_in_shade(rng: Generator) -> Field:
    return rng.uniform(0.25, 0.7) * np.array([rng.uniform(0.8, 1), 0.97, 1], np.float32)


def _places(rng: Generator, radius: float) -> list[Point]:
    """Up to nine places of a tray, the one nearest the middle first."""
    pitch = radius * rng.uniform(2, 3.5)
    x, y = rng.normal(SIDE / 2, SIDE / 8, 2)
    steps = (0, -1, 1) if rng.random() < 0.6 else (0,)
    places = [(x + i * pitch, y + j * pitch) for i in steps for j in steps]
    return [p for p in places if math.dist(p, (x, y)) < SIDE * 0.6 + radius]


def _light(rng: Generator) -> Field:
    """Uneven light, and the bluish shadows of a roof's bars or of things out of the picture."""
    x, y = grid(SIDE, SIDE)
    light = np.exp(x * rng.normal(0, 0.12) + y * rng.normal(0, 0.12))[..., None]
    if rng.random() < 0.3:
        field = noise(rng, (SIDE, SIDE), log_uniform(rng, 50, 300), 3, log_uniform(rng, 1, 20))
        shadow = blur(step(field - rng.normal(0.3, 0.5), 0.05), log_uniform(rng, 0.7, 10))
        light = light * (1 - shadow[..., None] * _loss_in_shade(rng)) * rng.uniform(1, 1.3)
    result: Field = light
    return result
