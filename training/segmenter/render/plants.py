"""Plants of several habits, grown leaf by leaf onto a canvas."""

import math

import numpy as np

from training.segmenter.render.canvas import SIDE, Canvas, Point, along, curve
from training.segmenter.render.leaves import invent_species, leaf
from training.segmenter.render.textures import Field, colour, log_uniform, pick

_HABITS = {"rosette": 0.42, "bush": 0.2, "compound": 0.13, "grass": 0.15, "upright": 0.1}


class Crop:
    """Plants of one species and of about one radius."""

    def __init__(self, canvas: Canvas, paint: Field, radius: float) -> None:
        self.canvas, self.radius = canvas, radius
        self.rng = rng = canvas.rng
        self.habit = rng.choice(list(_HABITS), p=list(_HABITS.values()))
        share = {"rosette": rng.uniform(0.5, 0.95), "grass": 1}.get(self.habit)
        self.leaf_length = max(5, radius * (share or log_uniform(rng, 0.17, 0.5)))
        self.species = invent_species(rng, paint, self.habit == "grass")
        self.leaves = [leaf(rng, self.species, self.leaf_length) for _ in range(3)]
        self.stem_paint = paint * rng.uniform(0.9, 1.4) + np.array([0, 0.03, 0.04], np.float32)
        if rng.random() < 0.12:
            self.stem_paint = colour(rng, (330, 400), (0.3, 0.6), (0.2, 0.5))
        self.stem_width = max(1, self.leaf_length * log_uniform(rng, 0.025, 0.08))
        self.unevenness = log_uniform(rng, 0.06, 0.28)

    def grow(self, centre: Point) -> None:
        radius = self.radius * self.rng.uniform(0.7, 1.1)
        getattr(self, f"_{self.habit}")(centre, radius)

    def carpet(self, cover: float) -> None:
        """A canopy seen from close by: leaves over leaves, darker the deeper they lie."""
        area = self.leaf_length**2 * self.species.width * 0.45
        count = int(min(450, cover * SIDE**2 / area + 2))
        for depth in np.linspace(self.rng.uniform(0.4, 0.9), 1.1, count):
            size = self.leaf_length * self.rng.uniform(0.7, 1.2)
            self._leaf(self.canvas.anywhere(), self.rng.uniform(0, math.tau), size, float(depth))

    def _leaf(self, base: Point, angle: float, length: float, light: float = 1) -> None:
        rng = self.rng
        picture, breadth = pick(rng, self.leaves)
        tilt = rng.uniform(0.35, 1) if rng.random() < 0.3 else 1
        width = max(2.5, length * breadth * tilt) * rng.choice([-1, 1])
        age = rng.normal(0, self.unevenness)
        tint = light * np.exp(np.array([0.5, 1, 1.25], np.float32) * age + rng.normal(0, 0.025, 3))
        self.canvas.place(picture, base, angle, (length, width), 1 + length * 0.08, tint, pivot=0)

    def _stem(self, start: Point, end: Point, thickness: float = 1) -> None:
        line = curve(self.rng, start, end, 0.05)
        self.canvas.stroke(line, self.stem_width * thickness, self.stem_paint, 2, is_plant=True)

    def _stalked_leaf(self, base: Point, angle: float, stalk: float, length: float) -> None:
        if stalk > 1:
            self._stem(base, along(base, angle, stalk + length * 0.15))
        self._leaf(along(base, angle, stalk), angle + self.rng.normal(0, 0.12), length)

    def _rosette(self, centre: Point, radius: float) -> None:
        angle = self.rng.uniform(0, math.tau)
        count = round(log_uniform(self.rng, 2.5, 16))
        for size in np.linspace(1, self.rng.uniform(0.25, 0.8), count) * radius / self.radius:
            angle += self.rng.normal(2.4, 0.25)
            stalk = (self.radius - self.leaf_length) * size * size
            self._stalked_leaf(centre, angle, stalk, self.leaf_length * size)

    def _bush(self, centre: Point, radius: float) -> None:
        count = int(min(70, (radius / self.leaf_length) ** 2 * self.rng.uniform(1.5, 5)))
        for reach in np.sqrt(np.linspace(1, 0.02, count)) * (radius - self.leaf_length * 0.7):
            angle = self.rng.uniform(0, math.tau)
            base = along(centre, angle, reach)
            if self.rng.random() < 0.3:
                self._stem(centre, base)
            length = self.leaf_length * self.rng.uniform(0.55, 1.15)
            self._leaf(base, angle + self.rng.normal(0, 0.8), length, 1.1 - 0.3 * reach / radius)

    def _compound(self, centre: Point, radius: float) -> None:
        pairs = self.rng.integers(1, 5)
        for angle in self.rng.uniform(0, math.tau, self.rng.integers(2, 8)):
            reach = radius * self.rng.uniform(0.3, 0.8)
            self._frond(centre, angle, reach, int(pairs), self.leaf_length * 0.4)

    def _frond(self, base: Point, angle: float, reach: float, pairs: int, gap: float) -> None:
        self._stem(base, along(base, angle, reach))
        length = self.leaf_length * self.rng.uniform(0.6, 1)
        for pair in range(pairs):
            joint = along(base, angle, max(0, reach - pair * gap))
            for side in (-1, 1):
                self._leaf(joint, angle + side * self.rng.normal(1.1, 0.25), length)
        self._leaf(along(base, angle, reach), angle, length)

    def _grass(self, centre: Point, radius: float) -> None:
        for angle in self.rng.uniform(0, math.tau, self.rng.integers(3, 16)):
            base = along(centre, self.rng.uniform(0, math.tau), radius * self.rng.uniform(0, 0.15))
            self._leaf(base, angle, radius * self.rng.uniform(0.5, 1.1))

    def _upright(self, centre: Point, radius: float) -> None:
        """Seen from the side."""
        angle = self.rng.uniform(0, math.tau)
        self._stem(centre, along(centre, angle, radius * 1.4), 1.6)
        for node, rise in enumerate(np.linspace(0.3, 1.4, self.rng.integers(4, 12))):
            outward = angle + (-1) ** node * self.rng.uniform(0.4, 1.9)
            stalk = self.leaf_length * self.rng.uniform(0, 0.6)
            length = self.leaf_length * self.rng.uniform(0.8, 1.3)
            self._stalked_leaf(along(centre, angle, radius * rise), outward, stalk, length)
