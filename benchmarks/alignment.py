"""How close the canopy temperature comes to the truth, on simulated pairs.

    python -m benchmarks.alignment [--pairs 160] [--real ../shared/data/pots-rgbt]

Where PlantCV is installed, it runs beside ours. It has no automatic registration, so it gets its
only unattended way: its photo mask (Lab a, Otsu, fill 50) stretched over the thermal frame.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from edge.config.scene import Alignment, Plant, Scene
from edge.core.frames import Capture, Photo, Thermal
from edge.recordings.formats.photos import read_photo
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera, Optics, Pair
from edge.simulator.design import Design
from edge.vision.calibrate import calibrate
from edge.vision.masks import JUDGED, shrunk
from edge.vision.observe import observe
from edge.vision.photo import photo_side

FIRST_SEED = 9000  # thresholds were chosen on seeds below 1000
CLOSE_C = 0.2
PAIRS_PER_RIG = 10
PLANT = [Plant(id="plant")]
THERMAL_SIZES = ((384, 288), (160, 120), (640, 512), (384, 288), (80, 60))
FLOOR_SHIFTS_C = (0, -5, 0, -12)  # leaves cooler than the floor, about as warm, and warmer


@dataclass(frozen=True)
class Case:
    capture: Capture
    truth_c: float
    scene: Scene = Scene()  # noqa: RUF009
    subsets: tuple[str, ...] = ()


def true_canopy_c(pair: Pair) -> float:
    """The mean over every leaf pixel in the thermal frame, before blur and noise."""
    leaves = pair.true_thermal[pair.thermal_labels == JUDGED]
    return float(leaves.mean()) + pair.moments[0].camera_offset_c


def shoot(
    n: int, optics: Optics, alignment: Alignment | None = None, other: int = 0, dry: bool = False
) -> Pair:
    rig = n // PAIRS_PER_RIG
    design = Design(plants=12, seed=FIRST_SEED + rig, floor_shift_c=FLOOR_SHIFTS_C[rig % 4])
    bench = Bench(replace(design, watering=lambda *_: 0, floor_shift_c=0) if dry else design)
    return Camera(bench, optics).shoot(bench.ids[(n + other) % 12], n * 7 % 17, alignment=alignment)


def hand_held_pair(n: int, other: int = 0) -> Pair:
    random = np.random.default_rng([FIRST_SEED, n])
    x, y = random.uniform(0.35, 0.65, 2).tolist()
    width = 2 ** random.uniform(-1, 1)
    alignment = Alignment(x=x, y=y, width=width, degrees=random.uniform(-10, 10))
    gap = (300, 420) if n % 3 == 0 else (430, 600)
    return shoot(n, Optics(thermal_size=THERMAL_SIZES[n % 5], gap=gap), alignment, other)


def hand_held(count: int) -> Iterator[Case]:
    for pair in map(hand_held_pair, range(count)):
        distinct = abs(pair.moments[0].leaf_c - pair.moments[0].floor_c) >= 1
        subsets = (
            "80x60" if pair.thermal.shape[1] == 80 else "160x120 or more",
            "leaves 1 °C or more from the floor" if distinct else "leaves like the floor",
        )
        yield Case(pair.capture, true_canopy_c(pair), subsets=subsets)


def calibrated(count: int, narrower: Callable[[int], float]) -> Iterator[Case]:
    """Each rig is calibrated on three other plants, and its cameras shake by 1 % afterwards."""
    for rig in range(count // PAIRS_PER_RIG):
        times = narrower(rig)
        size = (640, 480) if times == 1 else (2000, 1500)
        alignment = Alignment(x=0.5 + 0.05 / times, y=0.5, width=1 / times, degrees=rig % 9 - 4)
        optics = Optics(photo_size=size, zoom_out=times, alignment=alignment, jitter=0.01)
        first = rig * PAIRS_PER_RIG
        steady = replace(optics, jitter=0.002)
        setting_up = [shoot(first + n, steady, other=6).capture for n in range(3)]
        scene = Scene(alignment=calibrate(setting_up).alignment)
        for n in range(first, first + PAIRS_PER_RIG):
            pair = shoot(n, optics)
            photo = Photo(shrunk(pair.photo, max(photo_side(PLANT, scene), 640)), size)
            yield Case(replace(pair.capture, photo=photo), true_canopy_c(pair), scene)


def thermal_alone(count: int) -> Iterator[Case]:
    for case in hand_held(count):
        yield replace(case, capture=replace(case.capture, photo=None), subsets=())


def mismatched(count: int) -> Iterator[Case]:
    """The photo of one plant, and the thermal frame of another clone of the same age."""
    for n in range(count):
        pair, other = hand_held_pair(n), hand_held_pair(n, other=5)
        yield Case(replace(pair.capture, thermal=other.capture.thermal), true_canopy_c(other))


def on_a_fixed_rig(
    count: int, *, dry: bool = False, other: int = 0, turn: float = 0
) -> Iterator[Case]:
    """With no water, with another clone's thermal frame, or knocked beyond the search's reach."""
    for n in range(count):
        optics = Optics(thermal_size=THERMAL_SIZES[n % 5])
        knocked = Alignment(x=0.2 + n % 7 / 10, y=0.3, width=0.94, degrees=turn) if turn else None
        pair = shoot(n, optics, knocked, dry=dry)
        thermal = shoot(n, optics, other=other) if other else pair
        capture = replace(pair.capture, thermal=thermal.capture.thermal)
        yield Case(capture, true_canopy_c(thermal), Scene(alignment=optics.alignment))


def ours(case: Case) -> float | None:
    return observe(case.capture, PLANT, case.scene).looks[0].observation.canopy_c


def plantcv(case: Case) -> float | None:
    from plantcv import plantcv as pcv

    values, photo = case.capture.thermal.values, case.capture.photo
    if photo:
        mask = pcv.fill(pcv.threshold.otsu(pcv.rgb2gray_lab(photo.pixels, "a"), "dark"), 50)
        mask = pcv.transform.resize(mask, values.shape[::-1], interpolation="nearest")
    else:
        mask = pcv.fill(pcv.threshold.otsu(pcv.transform.rescale(values), "dark"), 50)
    return float(values[mask > 0].mean()) if mask.any() else None


def report(name: str, cases: Iterator[Case]) -> None:
    methods = {"ours": ours} | ({"PlantCV": plantcv} if find_spec("plantcv") else {})
    rows = defaultdict(list)
    for case in cases:
        for method, measure in methods.items():
            start = time.process_time()
            found = measure(case)
            result = np.nan if found is None else found - case.truth_c, time.process_time() - start
            for subset in ("", *(case.subsets if method == "ours" else ())):
                rows[subset, method].append(result)
    for subset, method in sorted(rows, key=lambda key: key[0]):
        error, seconds = np.abs(rows[subset, method]).T
        shares = error <= CLOSE_C, np.isnan(error), error > CLOSE_C, error > 1
        cells = " | ".join(f"{100 * share.mean():.1f}" for share in shares)
        label, cost = f"{name}: {subset}" if subset else name, 1000 * np.median(seconds)
        print(f"| {label} | {method} | {error.size} | {cells} | {cost:.0f} |", flush=True)


def report_real(folder: Path) -> None:
    """Real pairs have no true temperature, so this counts only what lines up."""
    captures = []
    for path in sorted(folder.glob("*_VL_*.jpg"), key=lambda path: path.name[-12:] + path.name):
        counts = path.with_name(path.name.replace("_VL_", "_IR_")).with_suffix(".pgm")
        thermal = Thermal(np.loadtxt(counts, np.float32, skiprows=3), celsius=False)
        photo = read_photo(path, photo_side(PLANT, Scene()))
        captures.append(Capture("plant", datetime.now(), photo, thermal))
    for name, shift in (("its own", 0), ("another species'", len(captures) // 3)):
        pairs = [
            replace(one, thermal=captures[n - shift].thermal) for n, one in enumerate(captures)
        ]
        count = sum(observe(pair, PLANT, Scene()).alignment is not None for pair in pairs)
        print(f"Real photos that line up with {name} thermal frame: {count} of {len(pairs)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairs", type=int, default=160)
    parser.add_argument("--real", type=Path, help="the pots-rgbt folder")
    options = parser.parse_args()
    pairs = options.pairs
    cv2.setNumThreads(1)
    print("| Pairs | Method | N | Within 0.2 °C, % | Refused, % | Wrong, % | By 1 °C, % | CPU ms |")
    print("|---" * 8 + "|")
    report("Hand-held", hand_held(pairs))
    report("Fixed rig", calibrated(pairs, lambda rig: 1))
    report("Fixed rig, 3 to 7 times", calibrated(pairs // 2, lambda rig: 7 - rig % 5))
    report("Thermal frame alone", thermal_alone(pairs))
    report("Mismatched", mismatched(pairs))
    report("Fixed rig, dead pump", on_a_fixed_rig(pairs, dry=True))
    report("Fixed rig, mismatched", on_a_fixed_rig(pairs, other=5))
    report("Fixed rig, knocked", on_a_fixed_rig(pairs, turn=25))
    if options.real:
        report_real(options.real)


if __name__ == "__main__":
    main()
