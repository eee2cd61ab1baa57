"""Growth evidence on real maize: python -m benchmarks.maize [AREA.CSV]

Control plants are the references. The windows were chosen on every other genotype.
"""

import csv
import sys
from collections import defaultdict
from datetime import datetime, timedelta
from math import log
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from edge.observation import Observation
from edge.scene import Plant
from edge.stress.evidence.growth import GrowthMemory, weigh_growth
from edge.stress.evidence.noise import Noise
from edge.stress.reference import BenchMemory, judge_bench
from edge.verdict import LEVELS

AREAS = Path(__file__).resolve().parents[2] / "shared/data/maize-growth/area.csv"
START = datetime(2022, 6, 8, 8)
DAYS, SHOWN = range(13), range(6, 13)
FALSE_ALARM_PERCENT = 5
Days = dict[int, dict[str, Observation]]
Scores = dict[int, dict[str, float]]  # by day, then plant; the higher, the thirstier


def read(rows: list[dict[str, str]]) -> tuple[Days, list[str]]:
    """Where a plant has two areas on one date, the later stands."""
    days: Days = defaultdict(dict)
    for row in rows:
        day, cover = int(row["day"]), float(row["area_cm2"]) / 1000
        taken = START + timedelta(day)
        days[day][row["plant"]] = Observation(plant=row["plant"], taken=taken, cover=cover)
    return days, sorted({row["plant"] for row in rows if row["treatment"] == "Control"})


def simple_rule(days: Days) -> Scores:
    """Log growth over three days."""
    return {
        day: {
            plant: log(days[day - 3][plant].cover / seen.cover)
            for plant, seen in days[day].items()
            if plant in days[day - 3]
        }
        for day in SHOWN
    }


def growth_evidence(days: Days, controls: list[str]) -> Scores:
    memory: dict[str, GrowthMemory] = defaultdict(GrowthMemory)
    noise: dict[str, Noise] = {}
    scores = {}
    for day in DAYS:
        past = {plant: memory[plant] for plant in days[day]}
        growth = weigh_growth((START + timedelta(day)).date(), days[day], controls, past, noise)
        memory.update(growth.memory)
        noise = growth.noise
        scores[day] = {p: max(pace.lag for pace in own.values()) for p, own in growth.paces.items()}
    return scores


def taught_by_labels(days: Days, controls: list[str]) -> Scores:
    """A yardstick that no rig could have: a classifier of each day's whole growth curve."""
    scores = {}
    for day in SHOWN:
        curves = []
        for plant in days[day]:
            seen = [d for d in range(day + 1) if plant in days[d]]
            curves.append(
                np.interp(range(day + 1), seen, [log(days[d][plant].cover) for d in seen])
            )
        dry = [plant not in controls for plant in days[day]]
        model = LogisticRegression(C=30, max_iter=1000)
        centred = curves - np.mean(curves, axis=0)
        guesses = cross_val_predict(model, centred, dry, cv=8, method="decision_function")
        scores[day] = dict(zip(days[day], guesses, strict=True))
    return scores


def caught(scores: Scores, controls: list[str]) -> list[float]:
    """Per cent of droughted plants beyond each day's 95th percentile of the controls."""
    shares = []
    for day in SHOWN:
        watered = [scores[day][plant] for plant in controls if plant in scores[day]]
        limit = np.percentile(watered, 100 - FALSE_ALARM_PERCENT)
        dry = [score > limit for plant, score in scores[day].items() if plant not in controls]
        shares.append(100 * np.mean(dry))
    return shares


def verdicts(days: Days, controls: list[str], groups: dict[str, str]) -> tuple[list[float], str]:
    """Per cent of droughted plants that the shipped thresholds flag, and their false alarms."""
    plants = {p: Plant(id=p, reference=p in controls, group=group) for p, group in groups.items()}
    memory, shares, false = BenchMemory(), [], []
    for day in DAYS:
        judgement = judge_bench((START + timedelta(day)).date(), plants, days[day], memory)
        memory = judgement.memory
        flagged = {p: verdict.stress in LEVELS[1:] for p, verdict in judgement.verdicts.items()}
        false += [plant for plant in controls if flagged.get(plant)]
        if day in SHOWN:
            shares.append(100 * np.mean([f for p, f in flagged.items() if p not in controls]))
    total = sum(plant in days[day] for day in DAYS for plant in controls)
    return shares, f"{len(set(false))} controls flagged, on {len(false)} of {total} plant-days"


def show(name: str, shares: list[float], *notes: str) -> None:
    print(name, *(f"{share:.0f}" for share in shares), *notes, sep=" | ")


def main(path: Path) -> None:
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    genotypes = sorted({row["genotype"] for row in rows})
    parts = {"tuning half": genotypes[::2], "other half": genotypes[1::2], "all": genotypes}
    show("day", list(SHOWN))
    for part, chosen in parts.items():
        own = [row for row in rows if row["genotype"] in chosen]
        days, controls = read(own)
        show(f"{part}: simple rule", caught(simple_rule(days), controls))
        show(f"{part}: growth evidence", caught(growth_evidence(days, controls), controls))
    show("all: classifier taught the labels", caught(taught_by_labels(days, controls), controls))
    groups = {row["plant"]: row["genotype"] for row in rows}
    show("all: verdicts, one group", *verdicts(days, controls, dict.fromkeys(groups, "")))
    show("all: verdicts, a group for each genotype", *verdicts(days, controls, groups))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else AREAS)
