"""Simulated pairs and drawn masks for the vision tests."""

import itertools
from dataclasses import replace

import cv2
import numpy as np

from edge.config.scene import Grid, Plant, Scene
from edge.core.frames import Photo, Thermal
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera, Optics
from edge.simulator.design import Design
from edge.simulator.sprites import placement
from edge.simulator.staging import plant_at, pot_at
from edge.vision.masks import JUDGED
from edge.vision.observe import observe

LONE = [Plant(id="A01")]


def camera(optics=None, **design):
    return Camera(Bench(Design(plants=12, seed=11, **design)), optics or Optics())


def dead_pump(plant, day):
    return 0.0


def crowded(rig, day, pitch, alignment=None):
    """A bench of pots `pitch` mm apart, and twelve places in it. At 90, no floor shows."""
    bench, width, things = rig.bench, 960, []
    xs, ys = (np.arange(-half, half + 1, pitch) for half in (0.6 * width, 0.45 * width))
    for n, (x, y) in enumerate(itertools.product(xs, ys)):
        moment = bench.moment(bench.ids[n * 5 % 12], day, 1800)
        things += pot_at(bench, moment, x, y) + plant_at(bench, moment, x, y, JUDGED)
    things.sort(key=lambda thing: thing.label)
    cells = Grid(rows=3, columns=4, region=(0.1, 0.1, 0.8, 0.8)).cells()
    plants = [Plant(id=name, region=cell) for name, cell in cells.items()]
    return rig.expose("bench", [moment], things, placement(0, 0), width, alignment), plants


def true_canopy_c(pair):
    leaves = pair.true_thermal[pair.thermal_labels == JUDGED]
    return leaves.mean() + pair.moments[0].camera_offset_c


def sight(capture, scene=None, prior=None):
    return observe(capture, LONE, scene or Scene(), prior).looks[0]


def with_photo(capture, pixels):
    pixels = np.clip(pixels, 0, 255).astype(np.uint8)
    return replace(capture, photo=Photo(pixels, pixels.shape[1::-1]))


def with_thermal(capture, values, celsius=True):
    return replace(capture, thermal=Thermal(values.astype(np.float32), celsius))


def rosette(x, y, radius=90, stalk=0, turn=0, shape=(384, 512)):
    """Five leaves, which start `stalk` pixels from the middle."""
    mask = np.zeros(shape, np.uint8)
    half = (radius - stalk) / 2
    for degrees in range(turn, turn + 360, 72):
        centre = complex(x, y) + (stalk + half) * np.exp(1j * np.radians(degrees))
        cv2.ellipse(mask, ((centre.real, centre.imag), (2 * half + 4, half), degrees), 1, -1)
    return mask.astype(bool)


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()
