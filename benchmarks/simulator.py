"""Is the simulated trial as hard as the banana paper's? python -m benchmarks.simulator [SEEDS]"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

import cv2
from msgspec import structs

from edge.core.observation import Observation
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera
from edge.simulator.design import WATER, Design
from edge.simulator.observations import observations
from edge.simulator.recording import write_recording
from edge.vision import measures
from edge.vision.masks import JUDGED
from training.evaluation.baselines import temperature_baselines

PAPER = {"canopy": 50, "minus_contour": 60, "minus_contour_3_days": 70}
FOLDS = 6


def measured(bench: Bench) -> list[Observation]:
    """Each rendered thermal frame, read through its true mask as the paper's were."""
    camera, seen = Camera(bench), []
    for day in range(bench.design.days):
        for plant, expected in observations(bench, day).items():
            pair = camera.shoot(plant, day)
            canopy = measures.canopy(pair.thermal, pair.thermal_labels == JUDGED)
            assert canopy
            seen.append(
                structs.replace(
                    expected,
                    canopy_c=canopy.mean,
                    minus_contour_c=canopy.minus_contour,
                    surroundings_c=measures.surroundings(pair.thermal, pair.thermal_labels > 0),
                    cover=float((pair.photo_labels == JUDGED).mean()),
                )
            )
    return seen


def accuracies(design: Design, seen: list[Observation]) -> dict[str, tuple[float, float]]:
    """Per cent right over all days, and over the treated days. Every plant is held out once."""
    right: dict[str, list[tuple[bool, bool]]] = {name: [] for name in PAPER}
    label = {plant: list(WATER).index(plant[0]) for plant in design.ids()}
    for fold in range(FOLDS):
        test = [one for one in seen if int(one.plant[1:]) % FOLDS == fold]
        train = [(one, label[one.plant]) for one in seen if int(one.plant[1:]) % FOLDS != fold]
        guesses = temperature_baselines(train, test)
        for name, results in right.items():
            for one, guess in zip(test, guesses[name], strict=True):
                treated = (one.day - design.start).days >= design.onset
                results.append((guess == label[one.plant], treated))
    return {
        name: (100 * fmean(r for r, _ in results), 100 * fmean(r for r, on in results if on))
        for name, results in right.items()
    }


def main(seeds: int) -> None:
    cv2.setNumThreads(1)
    print("seed", *(f"{name} (paper {paper})" for name, paper in PAPER.items()), sep=" | ")
    for seed in range(seeds):
        bench = Bench(Design(seed=seed))
        seen = measured(bench)
        scores = accuracies(bench.design, seen).values()
        late = [one for one in seen if (one.day - bench.design.start).days >= 8]
        a, d = (fmean(one.canopy_c or 0 for one in late if one.plant[0] == t) for t in "AD")
        cells = (f"{overall:.0f} ({treated:.0f} treated)" for overall, treated in scores)
        print(seed, *cells, f"D - A {d - a:.1f} °C", sep=" | ")
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        write_recording(Path(folder), plants=24, days=17)
        print(f"{(time.process_time() - start) / (24 * 17) * 1000:.1f} ms of CPU a written pair")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 4)
