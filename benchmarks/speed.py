"""Time per plant beside two PlantCV and TFLite scripts, on large simulated photos.

python -m benchmarks.speed PYTHON_WITH_PLANTCV

Ours is the whole command, start-up included. The peers' imports and model loading are left out.
"""

import functools
import json
import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measure import in_child, machine, measure, ours

SIZES = {"8 MP": (3264, 2448), "12 MP": (4032, 3024)}
PLANTS, DAYS, REPEATS = 40, 6, 5
PEER_PLANTS = {"stock": 8, "careful": 60, "one-thread": 40, "floor": 60}
FILE_MB = 3


@functools.cache
def sensor_noise(size):
    import numpy as np

    random, shape = np.random.default_rng(0), (size[1] + 256, size[0], 3)
    return (3.5 * random.standard_normal(shape, np.float32)).astype(np.int8)


def enlarged(photo, size, number):
    import cv2

    large = cv2.resize(photo, size, interpolation=cv2.INTER_CUBIC)
    return cv2.add(large, sensor_noise(size)[number % 256 :][: size[1]], dtype=cv2.CV_8U)


def write_photos(folder, size):
    import cv2

    from edge.simulator.recording import write_recording

    write_recording(folder, PLANTS, DAYS, seed=31, truth=False)
    quality = None
    for number, path in enumerate(sorted(folder.glob("*/*_rgb.jpg"))):
        large = enlarged(cv2.imread(str(path)), size, number)

        def jpeg(quality, large=large):
            return cv2.imencode(".jpg", large, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()

        quality = quality or min(range(88, 99), key=lambda q: abs(len(jpeg(q)) - FILE_MB * 1e6))
        path.write_bytes(jpeg(quality))


def compare(name, folder, peer_python):
    runs = {kind: [] for kind in (*PEER_PLANTS, "ours")}
    for _ in range(REPEATS):
        for kind, count in PEER_PLANTS.items():
            peer = measure(peer_python, "-m", "benchmarks.speed_peers", kind, folder, count)
            runs[kind].append((float(peer.output.split()[-1]), peer.peak_mb))
        run = ours("edge-capture", "--dry-run", "--json", "--models", "demo", folder)
        runs["ours"].append((run.seconds / (PLANTS * DAYS), run.peak_mb))
    lines = [json.loads(line) for line in run.output.splitlines() if line.startswith("{")]
    voted = sum(line["payload"].get("method") == "models" for line in lines)
    megabytes = statistics.mean(path.stat().st_size for path in folder.glob("*/*.jpg")) / 1e6
    print(f"\n{name}, {megabytes:.1f} MB a photo; the models judged {voted} of {PLANTS * DAYS}")
    seconds = {kind: statistics.median(time for time, _ in each) for kind, each in runs.items()}
    for kind, each in runs.items():
        ratio, peak = seconds[kind] / seconds["ours"], max(peak for _, peak in each)
        print(f"  {kind:10} {seconds[kind] * 1000:7.1f} ms {ratio:5.1f} x ours {peak:5.0f} MB")


def main():
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    print(f"Simulated photos, on {machine()}")
    for name, size in SIZES.items():
        with tempfile.TemporaryDirectory(dir=".") as scratch:  # /tmp may be memory on a Pi
            in_child(write_photos, Path(scratch), size)
            compare(name, Path(scratch), sys.argv[1])


if __name__ == "__main__":
    main()
