"""The estimator on simulated trials: python -m benchmarks.estimator [--rendered]

Seeds below 300 were used to choose its constants. Without --rendered, nothing is drawn.
"""

import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.measure import scratch_folder
from edge.simulator.design import WATER, Design
from edge.simulator.recording import write_recording
from tests.stress.benches import FLAGGED, NO_FLOOR, NO_THERMAL, SIX, Run, short, warmer

FIRST_SEED = 300
ONSET, REWATERED, DAYS = 3, 17, 22
WITHIN = {"D": 3, "C": 5, "B": 7}  # mornings, the first being that after the first short watering
FIXED = {"rig": "fixed"}
RIGS = {  # with the number of trials
    "fixed rig, 4 looks": (20, FIXED),
    "one look a day": (40, {}),
    "gantry, 24 plants, 4 passes": (40, {"rig": "gantry", "plants": 24}),
    "small effects and heavy tails": (8, FIXED | {"subtle": True}),
    "the same, one look a day": (8, {"subtle": True}),
    "thermal only": (8, FIXED | {"edit": lambda *_: {"cover": None}}),
    "a third of the pots always 1 °C warmer": (
        8,
        FIXED | {"edit": lambda seen, _: warmer(seen, int(seen.plant[1:]) > 20)},
    ),
    "2 references": (8, FIXED | {"references": SIX[:2]}),
    "1 reference": (8, FIXED | {"references": SIX[:1]}),
    "no floor in view": (8, FIXED | {"edit": lambda *_: NO_FLOOR}),
    "photos only": (8, FIXED | {"edit": lambda *_: NO_THERMAL}),
    "no references; wet and dry surfaces": (8, FIXED | {"references": (), "surfaces": True}),
    "no references; air sensor": (8, FIXED | {"references": (), "air_sensor": True}),
}


def watering(plant, day):
    return WATER[plant[0]] if ONSET <= day < REWATERED else 1.0


class Tally:
    def __init__(self):
        self.shares = defaultdict(list)

    def add(self, plant, states):
        """One plant's stress, day by day."""
        watered = states if plant[0] == "A" else states[:ONSET]
        self.shares["none"] += [state == "none" for state in watered]
        known = ["none", *(state for state in watered if state != "unknown")]
        alerts = sum(before == "none" != after for before, after in pairwise(known))
        self.shares["false"] += [True] * alerts + [False] * (len(watered) - alerts)
        if plant[0] == "A":
            return
        self.shares[plant[0]].append(bool(FLAGGED & {*states[ONSET : ONSET + WITHIN[plant[0]]]}))
        if plant[0] != "B":
            self.shares["dry none"] += [state == "none" for state in states[ONSET + 2 : REWATERED]]
        if states[REWATERED - 1] in FLAGGED:
            self.shares["recovery"].append("none" in states[REWATERED : REWATERED + 3])

    def row(self, name):
        shares = (self.shares[key] for key in (*WITHIN, "dry none", "none", "recovery"))
        cells = [f"{100 * fmean(share):.1f}" if share else "" for share in shares]
        false = self.shares["false"]
        cells.append(f"{1000 * fmean(false):.2f} ({sum(false)} in {len(false):,})")
        return f"| {name[0].upper()}{name[1:]} | {' | '.join(cells)} |"


def trial(name):
    tally, (count, options) = Tally(), RIGS[name]
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        run = Run(**{"seed": seed, "plants": 120, "days": DAYS, "watering": watering, **options})
        for plant in run.bench.ids:
            tally.add(plant, run.of(plant))
    return tally.row(name)


def rendered(seed):
    """One look a day, as files, judged by the real command."""
    with scratch_folder() as folder:
        write_recording(folder / "trial", days=DAYS, seed=seed, truth=False, watering=watering)
        command = [Path(sys.executable).with_name("edge-capture"), "--dry-run", "--json"]
        command += [folder / "trial", "--reference", ",".join(SIX)]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    states, tally = defaultdict(list), Tally()
    for message in map(json.loads, lines):
        if message["topic"].endswith("/state"):
            states[message["payload"]["plant"]].append(message["payload"]["stress"])
    for plant in Design().ids():
        tally.add(plant, states[plant])
    return tally.row("one look a day, rendered")


def season(seed):
    """170 days of normal water, one morning in ten cool and humid. Those are not scored."""
    cool = range(seed % 10, 170, 10)
    run = Run(seed=seed, rig="fixed", plants=60, days=170, watering=short(), cool_days=cool)
    usual = [day for day in run.days if day not in cool]
    return len(run.events("stressed")), len(run.warned), (run.table()[usual] == "none").mean()


def main():
    print("| Rig | D in 3 | C in 5 | B in 7 | dry, none | watered, none | recovery | false |")
    if "--rendered" in sys.argv:
        print(rendered(FIRST_SEED))
        return
    with ProcessPoolExecutor(2) as pool:
        for row in pool.map(trial, RIGS):
            print(row, flush=True)
        alerts, warned, none = zip(
            *pool.map(season, range(FIRST_SEED, FIRST_SEED + 8)), strict=True
        )
    print(
        f"8 watered seasons: {sum(alerts)} alerts in {8 * 60 * 170:,} plant-days, "
        f"{100 * fmean(none):.1f} % none, references called dry on {sum(warned)} days"
    )


if __name__ == "__main__":
    main()
