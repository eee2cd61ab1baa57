"""Things that are not plants, many of them green or shaped rather like a leaf."""

import math

import cv2
import numpy as np

from training.segmenter.render.canvas import SIDE, Canvas, Point, along, curve, sprite
from training.segmenter.render.grounds import earth_colour, plastic_colour, sheet
from training.segmenter.render.textures import Field, colour, grid, log_uniform, mix, noise, step


def _distance(side: int, squareness: float) -> Field:
    """From the centre; 1 on a circle or on a rounded square."""
    x, y = grid(side, side)
    distance: Field = (np.abs(x) ** squareness + np.abs(y) ** squareness) ** (1 / squareness)
    return distance


def pot(canvas: Canvas, radius: float, filling: Field | None) -> Field:
    """A pot from above, or with no filling a lid or a saucer."""
    rng = canvas.rng
    side = int(radius * 2) + 4
    x, _ = grid(side, side)
    distance = _distance(side, 2 if rng.random() < 0.7 else 7)
    rings = np.sin(distance * log_uniform(rng, 8, 50)) * log_uniform(rng, 0.03, 0.3)
    green = filling is None and rng.random() < 0.3
    paint = colour(rng, (138, 185), (0.3, 0.9), (0.1, 0.5)) if green else plastic_colour(rng)
    paint = paint * (1 + rings + x * rng.normal(0, 0.2))[..., None]
    rim = rng.uniform(0.75, 0.94)
    shine = step(1 - np.abs(distance - (rim + 1) / 2) * radius) * step(x * 2 - rng.random())
    paint = mix(paint, np.array([1, 1, 1], np.float32), shine * log_uniform(rng, 0.03, 0.7))
    if rng.random() < 0.4:
        paint = paint * (1 - step((distance - rim) * radius, 2) * rng.uniform(0.3, 0.8))[..., None]
    if filling is not None:
        wall_shade = 1 - step(distance - rim + 0.05, 0.3) * rng.uniform(0.1, 0.8)
        filled = cv2.resize(filling, (side, side)) * wall_shade[..., None]
        paint = mix(paint, filled, step((rim - distance) * radius))
    return sprite(paint, step((0.98 - distance) * radius))


def lid(canvas: Canvas) -> None:
    rng = canvas.rng
    radius = log_uniform(rng, 8, 70)
    size = radius * 2, radius * 2 * rng.uniform(0.8, 1)
    canvas.place(pot(canvas, radius, None), canvas.anywhere(), rng.uniform(0, 7), size, radius / 7)


def plug(canvas: Canvas, at: Point, radius: float) -> None:
    """A disc of sponge or rock wool, often green with algae."""
    rng = canvas.rng
    shape = (int(radius * 2),) * 2
    paint = colour(rng, (25, 100), (0.03, 0.35), (0.1, 0.45 if rng.random() < 0.6 else 1))
    stains = step(noise(rng, shape, radius, 1.5) + rng.normal(0, 0.7), 2)
    paint = mix(paint, paint * colour(rng, (40, 110), (0.1, 0.5), (0.35, 0.9)), stains)
    alpha = step((0.95 - _distance(shape[0], rng.choice([2, 2, 6]))) * radius, 2)
    canvas.place(sprite(paint, alpha), at, rng.uniform(0, 7), shape, 0)


def bin_or_sack(canvas: Canvas) -> None:
    """A big dim thing with flat faces or folds."""
    rng = canvas.rng
    x, y = grid(160, 160)
    folds = noise(rng, (160, 160), log_uniform(rng, 60, 200), 3, log_uniform(rng, 2, 10))
    relief = (np.abs(folds) - 0.8) * log_uniform(rng, 0.02, 0.35)
    for angle in rng.normal(0, 0.7, rng.integers(9)):
        beyond = x * math.cos(angle) + y * math.sin(angle) + rng.normal(0, 0.5)
        relief += (step(beyond, log_uniform(rng, 0.01, 0.1)) - 0.5) * rng.normal(0, 0.35)
    paint = colour(rng, (160, 240), (0.1, 0.7), (0.05, 0.35)) * np.exp(relief)[..., None]
    alpha = step((0.95 - _distance(160, log_uniform(rng, 4, 20))) * 80, log_uniform(rng, 1, 5))
    size = log_uniform(rng, 120, 400), log_uniform(rng, 120, 400)
    canvas.place(sprite(paint, alpha), canvas.anywhere(), rng.uniform(0, 7), size, 8)


def backdrop(canvas: Canvas) -> None:
    """A white sheet that the camera exposes for, which leaves the rest dark."""
    rng = canvas.rng
    if rng.random() < 0.6:
        bin_or_sack(canvas)
    paint = sheet(rng, 200, colour(rng, (0, 360), (0, 0.08), (1, 2.4)))
    size = rng.uniform(200, 420), rng.uniform(200, 420)
    canvas.place(sprite(paint, np.ones((200, 200))), canvas.anywhere(), rng.uniform(0, 7), size, 1)


def tag(canvas: Canvas, at: Point | None = None) -> None:
    rng = canvas.rng
    length = log_uniform(rng, 25, 130)
    shape = int(length * rng.uniform(0.15, 0.45)) + 4, int(length)
    paint = plastic_colour(rng) if rng.random() < 0.6 else colour(rng, (0, 360), (0.5, 1), (0.2, 1))
    ink = np.zeros(shape, np.uint8)
    if rng.random() < 0.7:
        text = "".join(rng.choice(list("ABCDKMS0123456789- "), 5))
        origin = shape[1] // 6, shape[0] * 3 // 4
        cv2.putText(ink, text, origin, cv2.FONT_HERSHEY_SIMPLEX, shape[0] / 45, 255, 1)
    x, y = grid(*shape)
    point = (1 - x) * rng.choice([3, 100])
    alpha = step((np.minimum(0.9, point) - np.abs(y)) * shape[0] / 2) * (np.abs(x) < 1)
    face = mix(
        paint * (1 + x[..., None] * rng.normal(0, 0.1)), np.array(0.08, np.float32), ink / 255
    )
    at = at or canvas.anywhere()
    canvas.place(sprite(face, alpha), at, rng.uniform(0, 7), shape[::-1], 4, pivot=1)


def board(canvas: Canvas) -> None:
    """A sheet, tray, box or bin, with straight sides."""
    rng = canvas.rng
    size = log_uniform(rng, 30, 420), log_uniform(rng, 30, 420)
    side = int(min(max(size), 200))
    distance = _distance(side, log_uniform(rng, 5, 30))
    paint = sheet(rng, side, plastic_colour(rng))
    if rng.random() < 0.5:
        paint = mix(paint, plastic_colour(rng), step((distance - rng.uniform(0.8, 0.95)) * side))
    picture = sprite(paint, step((0.98 - distance) * side))
    canvas.place(picture, canvas.anywhere(), rng.uniform(0, 7), size, rng.uniform(1, 10))


def colour_card(canvas: Canvas) -> None:
    rng = canvas.rng
    patches = np.array([colour(rng, (0, 360), (0, 0.9), (0.2, 1)) for _ in range(24)])
    paint = np.kron(patches.reshape(4, 6, 3), np.pad(np.ones((12, 12)), 2)[..., None]) + 0.05
    length = log_uniform(rng, 40, 160)
    picture = sprite(paint, np.ones(paint.shape[:2]))
    canvas.place(picture, canvas.anywhere(), rng.uniform(0, 7), (length, length / 1.5), 2)


def rack(canvas: Canvas) -> None:
    rng = canvas.rng
    pitch, angle = log_uniform(rng, 12, 70), rng.uniform(0, math.pi)
    lines = []
    for direction, gap in (angle, pitch), (angle + math.pi / 2, pitch * rng.uniform(1, 2.5)):
        for offset in np.arange(-SIDE, SIDE, gap):
            middle = along((SIDE / 2, SIDE / 2), direction + math.pi / 2, float(offset))
            lines.append([along(middle, direction, -SIDE), along(middle, direction, SIDE)])
    paint = plastic_colour(rng) if rng.random() < 0.6 else earth_colour(rng)
    canvas.stroke(np.array(lines), log_uniform(rng, 1, 5), paint, rng.uniform(1, 8))


def pipe(canvas: Canvas) -> None:
    """A drip line, cable, stake or frame member."""
    rng = canvas.rng
    middle, angle = canvas.anywhere(), rng.uniform(0, math.pi)
    ends = along(middle, angle, -SIDE), along(middle, angle, SIDE * rng.choice([0, 1]))
    line, width = curve(rng, *ends, rng.choice([0, 0.08])), log_uniform(rng, 2, 22)
    paint = plastic_colour(rng)
    canvas.stroke(line, width, paint, width / 2)
    if rng.random() < 0.5:
        canvas.stroke(line + width / 6, width / 6, paint + rng.uniform(0.1, 0.4), 0)


def stones(canvas: Canvas) -> None:
    rng = canvas.rng
    size = log_uniform(rng, 6, 50)
    side = int(size) + 6
    x, y = grid(side, side)
    paint = earth_colour(rng) if rng.random() < 0.6 else colour(rng, (0, 360), (0, 0.12), (0.3, 1))
    pictures = []
    for _ in range(3):
        edge = 0.75 + noise(rng, (side, side), side / 1.5, 3) * 0.09 - np.hypot(x, y)
        shade = 1 + x * 0.3 + noise(rng, (side, side), side, 1) * log_uniform(rng, 0.04, 0.2)
        pictures.append(sprite(paint * shade[..., None], step(edge * side / 2)))
    for index in range(int(log_uniform(rng, 3, 90))):
        length = size * log_uniform(rng, 0.4, 1.3)
        extent = length, length * rng.uniform(0.5, 1)
        tint = rng.uniform(0.6, 1.3) * rng.normal(1, 0.025, 3)
        canvas.place(
            pictures[index % 3], canvas.anywhere(), rng.uniform(0, 7), extent, length / 7, tint
        )


def straw(canvas: Canvas) -> None:
    rng = canvas.rng
    for _ in range(rng.integers(2, 25)):
        start = canvas.anywhere()
        line = curve(rng, start, along(start, rng.uniform(0, 7), log_uniform(rng, 8, 80)), 0.06)
        canvas.stroke(
            line, log_uniform(rng, 1, 5), colour(rng, (20, 48), (0.15, 0.55), (0.25, 0.95)), 2
        )
