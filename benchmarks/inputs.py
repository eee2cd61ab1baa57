"""A replay's time and memory for each kind of recording that users bring, simulated.

python -m benchmarks.inputs [KIND ...]
"""

import json
import sys

from benchmarks.measure import in_child, machine, ours, scratch_folder
from benchmarks.speed import SIZES, enlarged

EIGHT_MP, TWELVE_MP = SIZES.values()
KINDS = {
    "hand-held": {"moved": True},
    "mismatched": {"moved": True, "other_plant": True},
    "photos-only": {"thermal": None},
    "thermal-only": {"photo": None},
    "tables": {"thermal": "csv"},
    "masks": {"size": TWELVE_MP},
    "50-megapixels": {"size": (8160, 6120), "days": 1},
    "progressive": {"size": TWELVE_MP, "progressive": True, "days": 1},
    "png": {"size": TWELVE_MP, "photo": "png", "days": 1},
    "12-in-view": {"size": TWELVE_MP, "plants": 12, "columns": 4, "days": 10},
    "108-in-view": {"size": TWELVE_MP, "plants": 108, "columns": 12},
}


def write(
    folder,
    *,
    plants=24,
    days=4,
    size=EIGHT_MP,
    photo="jpg",
    thermal="png",
    columns=None,
    moved=False,
    other_plant=False,
    progressive=False,
):
    import cv2
    import numpy as np

    from edge.config.scene import Alignment, Scene
    from edge.recordings.archive.frames import describe
    from edge.recordings.formats.thermal_png import encode_thermal
    from edge.simulator.bench import Bench
    from edge.simulator.camera import Camera, Optics
    from edge.simulator.design import Design

    bench, random = Bench(Design(plants=plants, days=days, seed=51)), np.random.default_rng(51)
    camera = Camera(bench, Optics(photo_size=(2016, 1512)) if columns else Optics())
    describe(folder, Scene(plants=tuple(camera.grid(columns) if columns else ())))
    for day, n in np.ndindex(days, 1 if columns else plants):
        x, y, width, degrees = random.uniform((0.38, 0.38, 0.7, -8), (0.62, 0.62, 1.5, 8))
        held = Alignment(x=x, y=y, width=width, degrees=degrees) if moved else None
        pair = heat = camera.shoot(bench.ids[n], day, alignment=held)
        if columns:
            pair = heat = camera.shoot_bench(day, columns)
        elif other_plant:
            heat = camera.shoot(bench.ids[n - 1], day, alignment=held)
        taken = pair.capture.taken
        stem = folder / f"{taken:%F}" / f"{pair.capture.view}_{taken:%H%M%S}"
        stem.parent.mkdir(exist_ok=True)
        if photo:
            jpeg = cv2.IMWRITE_JPEG_QUALITY, 94, cv2.IMWRITE_JPEG_PROGRESSIVE, int(progressive)
            options = jpeg if photo == "jpg" else ()
            cv2.imwrite(f"{stem}_rgb.{photo}", enlarged(pair.photo, size, n + day), options)
        if thermal == "csv":
            np.savetxt(f"{stem}_thermal.csv", heat.thermal, "%.2f", ",")
        elif thermal:
            png = encode_thermal(heat.capture.thermal)
            stem.with_name(f"{stem.name}_thermal.png").write_bytes(png)


def main(kinds):
    print(f"Simulated, on {machine()}")
    for kind in kinds:
        with scratch_folder() as scratch:
            in_child(write, scratch / "frames", **KINDS[kind])
            masks = ["--masks", scratch / "masks"] if kind == "masks" else []
            run = ours(
                "edge-capture", "--dry-run", "--json", "--models=demo", scratch / "frames", *masks
            )
        lines = (json.loads(line) for line in run.output.splitlines() if line.startswith("{"))
        count = sum(line["topic"].endswith("/state") for line in lines)
        print(f"| {kind} | {count} | {1000 * run.seconds / count:.0f} ms | {run.peak_mb:.0f} MB |")


if __name__ == "__main__":
    main(sys.argv[1:] or KINDS)
