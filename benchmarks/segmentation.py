"""Mean IoU of the segmenter on real photos with hand-drawn masks, and on the simulated bench.

    python -m benchmarks.segmentation [--data ../shared/data] [--model FILE]

Where PlantCV is installed, its unattended threshold (Lab a, Otsu, fill 50) runs beside ours.
"""

import argparse
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np

from edge.core.frames import Mask, Pixels
from edge.recordings.formats.photos import read_photo
from edge.vision.segment import vegetation
from training.segmenter.photos import labelled_photos
from training.segmenter.render.benches import simulated_bench
from training.segmenter.render.textures import Field
from training.segmenter.scoring import mean_iou

Segment = Callable[[Pixels], Mask]

# Which files are scored, and how many of the first were looked at while developing.
SETS = {"komatsuna": ("*", 26), "peanut": ("*", 20), "wheat": ("validation_*", 0)}
# Blue, green and red gains, laid over the real photos.
LIGHTS = {
    "magenta LEDs": (0.9, 0.5, 1),
    "blue LEDs": (1, 0.6, 0.6),
    "sodium lamps": (0.4, 0.75, 1),
    "a third of the brightness": (1 / 3, 1 / 3, 1 / 3),
}
BENCH_SEED = 9000  # training draws from other streams


def plantcv(pixels: Pixels) -> Mask:
    from plantcv import plantcv as pcv

    green = pcv.threshold.otsu(pcv.rgb2gray_lab(pixels, "a"), object_type="dark")
    return pcv.fill(green, 50) > 0


def under(gains: tuple[float, ...], photos: list[Field]) -> list[Field]:
    return [np.rint(photo * (*gains, 1)).astype(np.uint8) for photo in photos]


def milliseconds(segment: Segment, pixels: Pixels) -> float:
    times = []
    for _ in range(41):
        start = time.process_time()
        segment(pixels)
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def measure(segment: Segment, data: Path) -> dict[str, str]:
    rows, sets, whole, unseen = {}, [], [], []
    for name, (match, developed) in SETS.items():
        full_size = labelled_photos(data / "masks" / name, match, sized=lambda pixels: pixels)
        photos = [photo for _, photo in full_size]
        sets.append(photos)
        whole.append(mean_iou(segment, photos))
        unseen.append(mean_iou(segment, photos[developed:]))
        rows[f"{name}, {len(photos)} photos"] = f"{whole[-1]:.3f}"
        if developed:
            rows[f"{name}, the {len(photos) - developed} not looked at"] = f"{unseen[-1]:.3f}"
    rows["mean of the three"] = f"{np.mean(whole):.3f}"
    rows["mean of the three, photos not looked at"] = f"{np.mean(unseen):.3f}"
    for light, gains in LIGHTS.items():
        mean = np.mean([mean_iou(segment, under(gains, photos)) for photos in sets])
        rows[f"mean of the three, simulated {light}"] = f"{mean:.3f}"
    benches = [simulated_bench(np.random.default_rng([BENCH_SEED, n])) for n in range(40)]
    rows["simulated bench, 40 pictures"] = f"{mean_iou(segment, benches):.3f}"
    empty = [read_photo(path, 500).pixels for path in (data / "pots-empty").glob("*.jpg")]
    worst = max(segment(pixels).mean() for pixels in empty)
    rows[f"most vegetation found in {len(empty)} empty scenes"] = f"{worst:.2%}"
    picture = cv2.resize(sets[1][0][..., :3], (500, 380))
    rows["CPU time for 500 x 380"] = f"{milliseconds(segment, picture):.1f} ms"
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    methods: dict[str, Segment] = {"Ours": lambda pixels: vegetation(pixels, options.model)}
    if find_spec("plantcv"):
        methods["PlantCV"] = plantcv
    columns = [measure(segment, options.data) for segment in methods.values()]
    print(f"| | {' | '.join(methods)} |\n|{'---|' * (len(methods) + 1)}")
    for row in columns[0]:
        print(f"| {row} | {' | '.join(column[row] for column in columns)} |")


if __name__ == "__main__":
    main()
