"""Mishaps on simulated benches of 24 plants: python -m benchmarks.mishaps [--seeds N]

Seeds below 300 were used to choose the constants. The last row is rendered, and read as a folder.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.measure import scratch_folder
from edge.simulator.recording import write_recording
from tests.stress.benches import FLAGGED, SIX
from tests.stress.mishaps import DEAD_PUMP, MISHAPS, STRIKES, UNSEEN, harm, struck

FIRST_SEED = 300
RIGS = ("fixed", "gantry")


def simulated(name, seeds):
    runs = (struck(name, seed, rig) for seed in seeds for rig in RIGS)
    return sum(map(harm, runs), Counter())


def rendered(seed):
    """The pump dies, and the leaves grow as warm as the floor."""
    with scratch_folder() as folder:
        days = STRIKES + 6
        write_recording(folder / "bench", 24, days, seed, truth=False, watering=DEAD_PUMP)
        command = [Path(sys.executable).with_name("edge-capture"), "--dry-run", "--json"]
        command += [folder / "bench", "--reference", ",".join(SIX)]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    counts = Counter()
    for payload in (json.loads(line)["payload"] for line in lines):
        day = int(payload["date"][-2:]) - 1
        counts["recovered"] += payload.get("event") == "recovered" and day > STRIKES
        if "reason" in payload and day > STRIKES:
            counts["thirsty"] += 1
            counts["none"] += payload["stress"] == "none"
            counts["flagged"] += payload["stress"] in FLAGGED
    return counts


def row(name, counts):
    false = f"{counts['false alerts']} in {counts['watered']:,}" if counts["watered"] else ""
    flagged = f"{100 * counts['flagged'] / counts['thirsty']:.0f}"
    cells = f"{counts['none']:,} in {counts['thirsty']:,}", counts["recovered"], flagged, false
    return f"| {name.capitalize()} | {' | '.join(map(str, cells))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = range(FIRST_SEED, FIRST_SEED + parser.parse_args().seeds)
    print("| Mishap | Thirsty, `none` | `recovered` | Thirsty, flagged, % | Watered, alerts |")
    print("|---" * 5 + "|")
    names = [*MISHAPS, *UNSEEN]
    with ProcessPoolExecutor(2) as pool:
        for name, counts in zip(
            names, pool.map(simulated, names, [seeds] * len(names)), strict=True
        ):
            print(row(name, counts), flush=True)
    print(row("leaves as warm as the floor, rendered", sum(map(rendered, seeds[:3]), Counter())))


if __name__ == "__main__":
    main()
