"""The estimator on real watering trials: python -m benchmarks.trials [--fit] [--plot FILE]

Half of each group's watered plants are the references, then the other half; they are not scored.
--fit chooses the fitted constants anew without each trial, and scores that trial with them.
--plot sets the filter's probabilities against the truth, on these trials and on simulated ones.
"""

import argparse
import csv
import functools
import itertools
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from datetime import date
from pathlib import Path
from unittest import mock

import numpy as np

from benchmarks.estimator import DAYS, FIRST_SEED, watering
from edge.config.scene import Plant
from edge.recordings.tables.reader import opened_tables
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import passes
from edge.stress import constants
from edge.stress.estimator.estimate import estimate
from edge.stress.estimator.state import EstimatorState

FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "trials"
THERMAL = ("potato", "arabidopsis", "greenhouse-summer", "greenhouse-autumn")
PHOTOS = ("maize", "maize-mild")
TRIALS = (*THERMAL, *PHOTOS, "grapevine", "arabidopsis-watered")
GRID = {
    "FLAG_ABOVE": (0.85, constants.FLAG_ABOVE, 0.96),
    "CLEAR_BELOW": (0.08, constants.CLEAR_BELOW, 0.2),
    "ONSET": (0.02, constants.ONSET, 0.05),
    "MILD_WARMTH_C": (2.5, constants.MILD_WARMTH_C, 5.0),
    "VIGOUR_SD": (0.3, constants.VIGOUR_SD, 0.9),
}
# Per point of: dry and not flagged, dry and none, watered and flagged, watered and not none.
COSTS = np.array([1, 8, 6, 0.5])


@functools.cache
def load(name):
    path = FOLDER / f"{name}.csv"
    with opened_tables([path]) as tables:
        days = {day: tables.looks(path.resolve(), day) for day in sorted(tables.days)}
    with path.open(newline="") as file:
        return days, list(csv.DictReader(file))


def estimates(plants, days):
    """Each plant's level and probability of thirst, by plant and day."""
    state, found = EstimatorState(), {}
    for day, looks in days.items():
        today = estimate(day, plants, looks, state)
        state = today.state
        each = zip(state.plants.names, today.level, today.thirst, strict=True)
        found |= {(plant, day): (level, thirst) for plant, level, thirst in each}
    return found


def outcomes(name):
    """A row for each scored plant-day: whether it was dry, its level, its probability of thirst."""
    days, rows = load(name)
    groups, watered = {row["plant"]: row["group"] for row in rows}, defaultdict(set)
    for row in rows:
        if row["treatment"] == "watered":
            watered[row["group"]].add(row["plant"])
    truths = {(row["plant"], date.fromisoformat(row["date"])): row["truth"] for row in rows}
    scored = []
    for half in (0, 1):
        references = {plant for own in watered.values() for plant in sorted(own)[half::2]}
        plants = {p: Plant(id=p, group=groups[p], reference=p in references) for p in groups}
        found = estimates(plants, days)
        scored += [
            (truth == "dry", *found[key])
            for key, truth in truths.items()
            if truth and key[0] not in references
        ]
    return np.array(scored)


def score(name):
    """Per cent: dry and flagged, dry and none, watered and flagged, watered and none."""
    dry, level, _ = outcomes(name).T
    arms = level[dry == 1], level[dry == 0]
    return np.array([100 * hit.sum() / max(hit.size, 1) for a in arms for hit in (a > 0, a == 0)])


def scores_with(values):
    with mock.patch.multiple(constants, **dict(zip(GRID, values, strict=True))):
        return [score(name) for name in TRIALS]


def left_out_in_turn():
    with ProcessPoolExecutor(2) as pool:
        scores = np.array(list(pool.map(scores_with, itertools.product(*GRID.values()))))
    costs = (scores * (-1, 1, 1, -1) * COSTS).sum(axis=2)
    best = (costs.sum(axis=1, keepdims=True) - costs).argmin(axis=0)
    return {name: scores[best[n], n] for n, name in enumerate(TRIALS)}


def simulated_outcomes(**design):
    scored = []
    for seed in range(FIRST_SEED, FIRST_SEED + 8):
        bench = Bench(Design(seed=seed, days=DAYS, watering=watering, **design))
        plants = {p: Plant(id=p, reference=n < 6) for n, p in enumerate(bench.ids)}
        looks = [passes(bench, day, 4, fixed=True) for day in range(DAYS)]
        found = estimates(plants, {own[0].day: own for own in looks})
        for day, own in enumerate(looks):
            deficits = zip(bench.ids, bench.physiology.deficit[day], strict=True)
            scored += [(deficit > 0.1, *found[p, own[0].day]) for p, deficit in deficits]
    return np.array(scored)


def plot(path):
    from matplotlib.figure import Figure

    curves = {
        "Real, thermal": np.concatenate([outcomes(name) for name in (*THERMAL, "grapevine")]),
        "Real, photos": np.concatenate([outcomes(name) for name in PHOTOS]),
        "Simulated": simulated_outcomes(),
        "Simulated, small effects": simulated_outcomes(subtle=True),
    }
    figure = Figure((5.5, 4.6), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 1), (0, 1), ":", color="grey")
    for name, scored in curves.items():
        dry, _, thirst = scored.T
        bins = np.digitize(thirst, (0.03, 0.12, 0.3, 0.5, 0.7, 0.9, 0.98))
        counts = np.bincount(bins)
        said, were = np.bincount(bins, thirst) / counts, np.bincount(bins, dry) / counts
        axes.plot(said, were, "o-" if "Real" in name else "s--", label=name)
        print(f"{name}: off by {100 * abs(said - were) @ counts / counts.sum():.1f} points")
    axes.set(xlabel="The filter's probability of thirst", ylabel="Share that were dry")
    axes.legend()
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--plot", type=Path, metavar="FILE")
    given = parser.parse_args()
    if given.plot:
        plot(given.plot)
        return
    scores = left_out_in_turn() if given.fit else {name: score(name) for name in TRIALS}
    for label, names in (("thermal, mean", THERMAL), ("photos, mean", PHOTOS)):
        scores[label] = np.mean([scores[name] for name in names], axis=0)
    print("| Trial | Dry, flagged | Dry, none | Watered, flagged | Watered, none |")
    for name, figures in scores.items():
        print(f"| {name} |", " | ".join(f"{figure:.1f}" for figure in figures), "|")


if __name__ == "__main__":
    main()
