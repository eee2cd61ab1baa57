"""Pictures of the project's simulated bench, so that the demo's plants are cut out cleanly."""

import numpy as np
from numpy.random import Generator

from edge.simulator.bench import Bench
from edge.simulator.camera import Camera, Optics
from edge.simulator.design import Design
from training.segmenter.render.textures import Field, log_uniform


def simulated_bench(rng: Generator) -> Field:
    # Seeds that no demo, test or benchmark uses.
    design = Design(plants=4, seed=int(rng.integers(10**6, 10**7)))
    width = int(log_uniform(rng, 400, 700))
    optics = Optics(
        photo_size=(width, width * 3 // 4),
        thermal_size=(32, 24),
        zoom_out=1 if rng.random() < 0.7 else log_uniform(rng, 1, 4),
        gap=(300, 600),
    )
    camera, day = Camera(Bench(design), optics), int(rng.integers(design.days))
    if rng.random() < 0.15:
        pair = camera.shoot_bench(day, columns=2)
    else:
        pair = camera.shoot(design.ids()[rng.integers(4)], day, empty=rng.random() < 0.1)
    return np.dstack([pair.photo, (pair.photo_labels > 0).astype(np.uint8) * 255])
