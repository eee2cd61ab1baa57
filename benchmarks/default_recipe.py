"""The demo's bundle on simulated benches that it never saw, and on real photos.

python -m benchmarks.default_recipe WORK [BUNDLE]

WORK keeps the recordings for a second run.
"""

import itertools
import json
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from edge.config.scene import Scene
from edge.core.frames import PlantFrames, Thermal
from edge.core.observation import Observation
from edge.core.verdict import Verdict
from edge.pipeline.replay import observe_recording
from edge.recordings.scan import scan
from edge.simulator.recording import write_recording
from edge.stress.models.bundle import Bundle
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from edge.vision.observe import PlantLook

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL = ["banana", "soybean-wilting", "masks/wheat", "masks/komatsuna", "masks/peanut", "pots-rgbt"]
ONSET, REWATERED, VOTE_DAYS = 3, 10, 7
BENCHES = {
    "second": {"plants": 120, "days": 17, "seed": 2},
    # Every plant dries out together, and all are watered again together.
    "pump": {
        "plants": 20,
        "days": 14,
        "seed": 3,
        "watering": lambda _, day: 0.4 if ONSET <= day < REWATERED else 1,
    },
    "watered": {"plants": 10, "days": 34, "seed": 4, "watering": lambda *_: 1},
}


def states(folder: Path, models: Path) -> dict[str, list[dict]]:
    """Each plant's states in date order, from the real command."""
    program = Path(sys.executable).with_name("edge-capture")
    command = [program, "--dry-run", folder, "--models", models, "--json"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    plants = defaultdict(list)
    for message in map(json.loads, lines.splitlines()):
        if message["topic"].endswith("/state"):
            plants[message["payload"]["plant"]].append(message["payload"])
    return plants


def show(name: str, hits) -> None:
    hits = list(hits)
    print(f"{name}: {fmean(hits):.1%} of {len(hits)}", flush=True)


def second_trial(folder: Path, models: Path) -> None:
    """In this process, to time the models and to hide the wet soil from them."""
    bundle, spent = load_bundle(models), 0.0
    plants, without_soil = defaultdict(list), defaultdict(list)
    for _, found in observe_recording(scan(folder, Scene()), lambda _, seen: seen.looks[0]):
        start, seen = time.thread_time(), found.observation
        plants[seen.plant].append((seen, bundle.encode(seen, found.frames)))
        spent += time.thread_time() - start
        without_soil[seen.plant].append((seen, bundle.encode(seen, soil_hidden(found))))
    start = time.thread_time()
    voted = {plant: verdicts(bundle, days) for plant, days in plants.items()}
    each = (spent + time.thread_time() - start) / sum(map(len, plants.values()))
    size = sum(map(len, bundle.files.values()))
    print(f"CPU for one plant: {1000 * each:.1f} ms; networks: {size / 1000:.0f} kB")

    late = [(plant[0], verdict) for plant, days in voted.items() for verdict in days[7:]]
    show("right from day 8", (verdict.label == label for label, verdict in late))
    show("abstained", (v.method is None for days in voted.values() for v in days))
    pairs = (pair for days in voted.values() for pair in itertools.pairwise(days[7:]))
    show("changed since the day before, after day 8", (a.label != b.label for a, b in pairs))
    dry_soil = (
        verdict.label == plant[0]
        for plant, days in without_soil.items()
        for verdict in verdicts(bundle, days)[7:]
    )
    show("right from day 8 with no wet soil in view", dry_soil)


def soil_hidden(look: PlantLook) -> PlantFrames:
    """Nothing off the leaves is cooler than they are."""
    frames = look.frames
    if frames.thermal is None:
        return frames
    values, least = frames.thermal.values, look.observation.canopy_c
    hidden = np.where(frames.thermal_mask, values, np.maximum(values, least))
    return replace(frames, thermal=Thermal(hidden.astype(np.float32)))


def verdicts(bundle: Bundle, days: list[tuple[Observation, bytes]]) -> list[Verdict]:
    ballots = {
        seen.day: bundle.classify(
            {each.day: stored for each, stored in days[: n + 1][-bundle.history_days :]}
        )
        for n, (seen, _) in enumerate(days)
    }
    return [bundle.vote(ballots, day, VOTE_DAYS) for day in ballots]


def pump(plants: dict[str, list[dict]]) -> None:
    for n in (1, 2, 3):
        show(
            f"all dry: stressed on day {n}",
            (d[ONSET + n - 1]["stressed"] is True for d in plants.values()),
        )
    for n in (1, 2, 3, 4):
        show(
            f"watered again: none on day {n}",
            (days[REWATERED + n - 1]["stress"] == "none" for days in plants.values()),
        )


def watered(plants: dict[str, list[dict]]) -> None:
    for first, last in (1, 17), (18, 34):
        some = [state for days in plants.values() for state in days[first - 1 : last]]
        show(f"all watered, days {first}-{last}: stressed", (s["stressed"] is True for s in some))
        show(
            f"all watered, days {first}-{last}: abstained", (s["method"] != "models" for s in some)
        )


def main(work: Path, models: Path = DEMO_BUNDLE) -> None:
    for name, design in BENCHES.items():
        if not (work / name).exists():
            write_recording(work / name, truth=False, **design)
    second_trial(work / "second", models)
    pump(states(work / "pump", models))
    watered(states(work / "watered", models))
    for name in REAL if SHARED.is_dir() else ():
        found = [state for days in states(SHARED / name, models).values() for state in days]
        show(f"real {name}: unknown", (state["stress"] == "unknown" for state in found))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
