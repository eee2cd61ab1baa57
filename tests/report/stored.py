"""A simulated bench in the real store. A few rendered plants lend their pictures to the rest."""

import functools
from datetime import datetime, timedelta

from msgspec.structs import replace

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.frames import PlantFrames
from edge.core.payloads import Health
from edge.pipeline.pipeline import Pipeline
from edge.report.thumbnails import thumbnails
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.store import evidence, key_value
from edge.store.database import connect, transaction


@functools.cache
def rendered(treatment, day):
    pair = Camera(Bench(Design(plants=4))).shoot(f"{treatment}01", day)
    masks = pair.photo_labels == 255, pair.thermal_labels == 255
    return thumbnails(PlantFrames(pair.photo, masks[0], pair.capture.thermal, masks[1]))


def stored_bench(
    plants=12, days=9, path=None, columns=None, names=None, missed=(), renders=1, references=8
):
    """The first A plants are the references. `missed` plants are not seen on the last day."""
    bench = Bench(Design(plants=plants, days=days, air_sensor=True))
    name = {plant: (names or {}).get(plant, plant) for plant in bench.ids}
    listed = tuple(
        Plant(
            id=name[plant],
            reference=plant.startswith("A") and int(plant[1:]) <= references,
            at=(300.0 * (n % columns), -300.0 * (n // columns)) if columns else None,
        )
        for n, plant in enumerate(bench.placed)
    )
    db = connect(path)
    with transaction(db):
        for day in range(days):
            for plant, seen in observations(bench, day).items():
                if day < days - 1 or plant not in missed:
                    pictures = rendered(plant[0], 16 * (day * renders // days + 1) // renders)
                    found = evidence.Evidence(replace(seen, plant=name[plant]), None, pictures)
                    evidence.keep(db, found, merit=0)
    Pipeline(Config(rig="bench-1", plants=listed), db).judge_all()
    return db


def put_health(db, day, problems=()):
    morning = datetime(day.year, day.month, day.day, 7)
    health = Health(
        time=morning + timedelta(hours=1),
        last_round=day,
        next_round=morning + timedelta(days=1),
        devices={"camera": "ok", "thermal": "ok"},
        disk_free_mb=21_400,
        clock_trusted=True,
        outbox=0,
        problems=list(problems),
    )
    key_value.HEALTH.put(db, health)
