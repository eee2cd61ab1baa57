"""The demo's bundle on simulated benches that it never saw, and on real photos.

python -m benchmarks.default_recipe WORK [BUNDLE]

Every verdict comes from `edge-capture --dry-run`. WORK keeps the recordings for a second run.
"""

import itertools
import json
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from edge.recordings.scan import scan
from edge.replay import observe_recording
from edge.scene import Scene
from edge.simulator.recording import write_recording
from edge.stress.bundle import DEMO_BUNDLE, load_bundle

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
REAL = ["banana", "soybean-wilting", "masks/wheat", "masks/komatsuna", "masks/peanut", "pots-rgbt"]
ONSET, REWATERED = 3, 10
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
    """Each plant's states, in date order."""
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


def second_trial(plants: dict[str, list[dict]]) -> None:
    late = [days[7:] for days in plants.values()]
    show("right from day 8", (s["label"] == s["plant"][0] for days in late for s in days))
    show(
        "watered or not, from day 8",
        (s["stressed"] == (s["plant"][0] != "A") for days in late for s in days),
    )
    show("abstained", (s["method"] != "models" for days in plants.values() for s in days))
    pairs = (pair for days in late for pair in itertools.pairwise(days))
    show("changed since the day before, from day 9", (a["stress"] != b["stress"] for a, b in pairs))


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


def cost(folder: Path, models: Path) -> None:
    bundle, spent = load_bundle(models), []
    seen = observe_recording(scan(folder, Scene()), lambda _, seen: seen.sightings[0])
    sightings = [sighting for _, sighting in itertools.islice(seen, 280)]
    histories = defaultdict(list)
    for sighting in sightings:
        start, observation = time.thread_time(), sighting.observation
        history = histories[observation.plant]
        history.append((observation, bundle.encode(observation, sighting.frames)))
        bundle.vote({observation.day: bundle.classify(history)}, observation.day, 7)
        spent.append(time.thread_time() - start)
    size = sum(map(len, bundle.files.values()))
    print(f"CPU for one plant: {1000 * fmean(spent):.1f} ms; networks: {size / 1000:.0f} kB")


def main(work: Path, models: Path = DEMO_BUNDLE) -> None:
    for (name, design), report in zip(BENCHES.items(), (second_trial, pump, watered), strict=True):
        if not (work / name).exists():
            write_recording(work / name, truth=False, **design)
        report(states(work / name, models))
    cost(work / "pump", models)
    for name in REAL if SHARED.is_dir() else ():
        found = [state for days in states(SHARED / name, models).values() for state in days]
        show(f"real {name}: unknown", (state["stress"] == "unknown" for state in found))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
