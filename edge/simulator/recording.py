"""Writes a simulated trial as a recording, with the truth beside it."""

import csv
import json
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Any

import cv2
import msgspec

from edge.config.scene import Plant, Scene, Surfaces
from edge.core.allocator import tune_allocator
from edge.core.errors import InputError
from edge.recordings.archive.frames import describe, write_shot
from edge.simulator import calibration
from edge.simulator.bench import Bench
from edge.simulator.camera import SURFACES, Camera, Optics, Pair
from edge.simulator.design import Design
from edge.simulator.sprites import Bytes
from edge.simulator.staging import forget_sprites

TRUTH = "truth"
JPEG_QUALITY = 88
DEMO_SEED = 2718  # no shipped model may train on it


def write_demo(folder: Path) -> None:
    write_recording(folder, plants=12, days=9, seed=DEMO_SEED, truth=False)
    forget_sprites()


def write_recording(
    folder: Path,
    plants: int = 120,
    days: int = 17,
    seed: int = 0,
    *,
    optics: Optics | None = None,
    columns: int | None = None,
    truth: bool = True,
    step: Callable[[], None] = lambda: None,
    **design: Any,
) -> Bench:
    """`design` takes the other fields of Design. With `columns`, all the pots share one view.

    `step` is called after each pair of frames.
    """
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something: name a new or an empty folder")
    bench = Bench(Design(plants=plants, days=days, seed=seed, **design))
    camera = Camera(bench, optics)
    (folder / TRUTH).mkdir(parents=True)
    _describe(folder, camera, camera.grid(columns) if columns else [])

    def record(shot: tuple[str, int]) -> list[dict[str, Any]]:
        plant, day = shot
        pair = camera.shoot_bench(day, columns) if columns else camera.shoot(plant, day)
        _write_pair(folder, pair, truth)
        where = {f"thermal_{k}": v for k, v in msgspec.structs.asdict(pair.alignment).items()}
        return [asdict(moment) | where for moment in pair.moments]

    shots = [(plant, day) for day in range(days) for plant in bench.ids[: 1 if columns else None]]
    rows = []
    tune_allocator()
    pool = ThreadPoolExecutor(2)
    try:
        for recorded in pool.map(record, shots):
            rows += recorded
            step()
    finally:
        pool.shutdown(cancel_futures=True)
    _write_csv(folder / TRUTH / "plants.csv", rows[0], map(_rounded, rows))
    return bench


def _describe(folder: Path, camera: Camera, plants: list[Plant]) -> None:
    design = camera.bench.design
    simulation = {
        "version": calibration.VERSION,
        "seed": design.seed,
        "design": {
            **vars(design),
            "watering": "custom" if design.watering else "treatments",
            "mishaps": [f"{each.kind}: {each.plants}, {each.days}" for each in design.mishaps],
            "cool_days": [day for day in range(design.days) if day in design.cool_days],
        },
        "optics": camera.optics,
    }
    text = json.dumps(msgspec.to_builtins(simulation), indent=2)
    (folder / TRUTH / "simulation.json").write_text(text + "\n", encoding="utf-8")

    surfaces = SURFACES if design.surfaces else Surfaces()
    describe(folder, Scene(plants=tuple(plants), surfaces=surfaces))

    if not design.watering:  # otherwise the letters are no treatments
        onset = design.start + timedelta(design.onset)
        labels = ((plant, plant[0], onset) for plant in camera.bench.ids)
        _write_csv(folder / "labels.csv", ("plant", "label", "from"), labels)


def _write_pair(folder: Path, pair: Pair, truth: bool) -> None:
    capture = pair.capture
    jpeg = cv2.imencode(".jpg", pair.photo, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
    write_shot(folder, capture.view, capture.taken, jpeg, capture.thermal, capture.air)
    if truth:
        day = folder / TRUTH / capture.taken.date().isoformat()
        day.mkdir(exist_ok=True)
        stem = f"{capture.view}_{capture.taken:%H%M%S}"
        _write_mask(day / f"{stem}_rgb.png", pair.photo_labels)
        _write_mask(day / f"{stem}_thermal.png", pair.thermal_labels)


def _write_mask(path: Path, labels: Bytes) -> None:
    path.write_bytes(cv2.imencode(".png", labels)[1].tobytes())


def _rounded(row: dict[str, Any]) -> list[Any]:
    return [round(value, 4) if isinstance(value, float) else value for value in row.values()]


def _write_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)
