"""The reference method on simulated benches: python -m benchmarks.reference [--rendered]

Seeds below 100 were used to choose its thresholds. Without --rendered, nothing is drawn.
"""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from msgspec import structs

from edge.observation import Observation
from edge.scene import Plant
from edge.simulator.bench import Bench
from edge.simulator.design import WATER, Design
from edge.simulator.observations import observations
from edge.simulator.recording import write_recording
from edge.stress.reference import BenchJudgement, BenchMemory, judge_bench
from edge.verdict import LEVELS, Stress

FIRST_SEED = 100
FLAGGED = LEVELS[1:]
ONSET, REWATERED, DAYS = 3, 17, 22
WITHIN = {"D": 3, "C": 5, "B": 7}  # mornings, the first being that after the first short watering
Blind = Callable[[Observation], Observation]


def watering(plant: str, day: int) -> float:
    return WATER[plant[0]] if ONSET <= day < REWATERED else 1.0


def warm_pots(seen: Observation) -> Observation:
    return structs.replace(seen, canopy_c=seen.canopy_c + (int(seen.plant[1:]) > 20))


def without(*fields: str) -> Blind:
    return lambda seen: structs.replace(seen, **dict.fromkeys(fields))


def judged(design: Design, references: int, blind: Blind) -> Iterator[BenchJudgement]:
    bench, memory = Bench(design), BenchMemory()
    plants = {p: Plant(id=p, reference=n < references) for n, p in enumerate(bench.ids)}
    for day in range(design.days):
        today = {plant: blind(seen) for plant, seen in observations(bench, day).items()}
        judgement = judge_bench(today["A01"].day, plants, today, memory)
        memory = judgement.memory
        yield judgement


@dataclass
class Tally:
    shares: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))

    def add(self, plant: str, states: list[Stress]) -> None:
        """One plant's states, day by day."""
        watered = states if plant[0] == "A" else states[:ONSET]
        self.shares["none"] += [state == "none" for state in watered]
        known = ["none", *(state for state in watered if state != "unknown")]
        alerts = sum(before == "none" != after for before, after in pairwise(known))
        self.shares["false"] += [True] * alerts + [False] * (len(watered) - alerts)
        if plant[0] == "A":
            return
        early = states[ONSET : ONSET + WITHIN[plant[0]]]
        self.shares[plant[0]].append(any(state in FLAGGED for state in early))
        if plant[0] == "D":
            self.shares["D late"].append(states[REWATERED - 1] in FLAGGED)
        if states[REWATERED - 1] in FLAGGED:
            self.shares["recovery"].append("none" in states[REWATERED : REWATERED + 3])

    def row(self) -> str:
        shares = (self.shares[key] for key in (*WITHIN, "D late", "none", "recovery"))
        cells = [f"{100 * fmean(share):.1f}" if share else "-" for share in shares]
        false = self.shares["false"]
        return " | ".join([*cells, f"{1000 * fmean(false):.2f} ({sum(false)} in {len(false)})"])


def trial(seeds: range, references: int = 6, blind: Blind | None = None, **options: Any) -> Tally:
    tally = Tally()
    for seed in seeds:
        design = Design(seed=seed, days=DAYS, watering=watering, **options)
        days = list(judged(design, references, blind or without()))
        for plant in design.ids():
            tally.add(plant, [day.verdicts[plant].stress for day in days])
    return tally


def rendered(seed: int) -> Tally:
    """The same trial as files, judged by the real command."""
    with tempfile.TemporaryDirectory() as folder:
        bench = write_recording(Path(folder), days=DAYS, seed=seed, truth=False, watering=watering)
        command = [Path(sys.executable).with_name("edge-capture"), "--dry-run", "--json", folder]
        command += ["--reference", ",".join(bench.ids[:6])]
        lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    states: dict[str, list[Stress]] = defaultdict(list)
    for message in map(json.loads, lines):
        if message["topic"].endswith("/state"):
            states[message["payload"]["plant"]].append(message["payload"]["stress"])
    tally = Tally()
    for plant, own in states.items():
        tally.add(plant, own)
    return tally


def season(seeds: range) -> str:
    """170 days of normal water, one morning in ten cool and humid."""
    tally, warnings = Tally(), 0
    for seed in seeds:
        cool = range(seed % 10, 170, 10)
        design = Design(plants=60, days=170, seed=seed, watering=lambda *_: 1.0, cool_days=cool)
        days = [day for n, day in enumerate(judged(design, 6, without())) if n not in cool]
        warnings += sum(bool(day.references_dry) for day in days)
        for plant in design.ids():
            tally.add("A", [day.verdicts[plant].stress for day in days])
    return f"{tally.row()}; references called dry on {warnings} days"


def pump_failure(seeds: range, water: float, blind: Blind, **options: Any) -> str:
    """From day 8 every plant gets this much. Morning by morning, how many still read none."""
    none, warned = defaultdict(list), defaultdict(list)
    for seed in seeds:
        design = Design(
            plants=24, days=16, seed=seed, watering=lambda _, d: water if d >= 8 else 1, **options
        )
        for n, day in enumerate(list(judged(design, 6, blind))[8:]):
            none[n] += [verdict.stress == "none" for verdict in day.verdicts.values()]
            warned[n].append(bool(day.references_dry))
    return " | ".join(" ".join(f"{100 * fmean(s):.0f}" for s in x.values()) for x in (none, warned))


def main() -> None:
    print("rig | D in 3 | C in 5 | B in 7 | D on 14 | none | recovery | false per 1,000")
    if "--rendered" in sys.argv:
        print("6 references, rendered |", rendered(FIRST_SEED).row())
        return
    seeds, few = range(FIRST_SEED, FIRST_SEED + 40), range(FIRST_SEED, FIRST_SEED + 8)
    photos_only = without("canopy_c", "surroundings_c")
    rigs: dict[str, dict[str, Any]] = {
        "fixed order": {"same_order": True},
        "thermal only": {"blind": without("cover")},
        "a third of the pots always 1 °C warmer": {"blind": warm_pots},
        "2 references": {"references": 2},
        "1 reference": {"references": 1},
        "no surroundings in view": {"blind": without("surroundings_c")},
        "photos only": {"blind": photos_only},
        "no references, wet and dry surfaces": {"references": 0, "surfaces": True},
        "no references, air sensor": {"references": 0, "air_sensor": True},
        "no references, dry surface": {
            "references": 0,
            "surfaces": True,
            "blind": without("wet_c", "cwsi"),
        },
    }
    print("6 references |", trial(seeds).row())
    for name, options in rigs.items():
        print(name, "|", trial(few, **options).row())
    print("season |", season(few))
    print("\npump | % reading none, mornings 1 to 8 | % of benches warned")
    print("dead |", pump_failure(seeds, 0.0, without()))
    print("60 % |", pump_failure(seeds, 0.6, without()))
    print("60 %, air sensor |", pump_failure(seeds, 0.6, without(), air_sensor=True))
    print("dead, photos only |", pump_failure(seeds, 0.0, photos_only))


if __name__ == "__main__":
    main()
