"""Draws the pictures in docs/vision.md from one simulated pair.

python -m benchmarks.vision_pictures
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from edge.config.scene import Alignment, Plant, Scene
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera, Optics
from edge.simulator.design import Design
from edge.vision.masks import JUDGED, OTHER, resized
from edge.vision.observe import observe
from edge.vision.overlay import CYAN, false_colour, outlined
from edge.vision.placement import Placement

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
MAGENTA = (255, 0, 255)


def save(stage, *panels):
    row = np.hstack([resized(panel, 320, 240) for panel in panels])
    cv2.imwrite(str(FOLDER / f"vision-{stage}.jpg"), row, [cv2.IMWRITE_JPEG_QUALITY, 80])


def main():
    alignment = Alignment(x=0.56, y=0.46, width=0.78, degrees=8)
    camera = Camera(Bench(Design(plants=12, seed=4)), Optics(gap=(290, 320)))
    pair = camera.shoot("B02", 12, alignment=alignment)
    plants, heat = [Plant(id="B02")], false_colour(pair.thermal)
    seen = observe(pair.capture, plants, Scene())
    alone = observe(replace(pair.capture, photo=None), plants, Scene())
    plant = seen.labels == JUDGED
    carried = Placement.of(seen.alignment, plant.shape, heat.shape).warp_mask(plant, heat.shape)

    save("frames", pair.photo, heat)
    save(
        "plant",
        pair.photo * (seen.labels > 0)[..., np.newaxis],
        outlined(outlined(pair.photo, seen.labels == OTHER, MAGENTA, 3), plant, thickness=3),
    )
    save("alignment", outlined(heat, plant, CYAN, 2), outlined(heat, carried, CYAN, 2))
    cores = [one.looks[0].frames.thermal_mask for one in (seen, alone)]
    save("canopy", *(outlined(heat, core, CYAN, 2) for core in cores))


if __name__ == "__main__":
    main()
