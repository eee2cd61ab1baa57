"""What scanning a recording and decoding its frames cost, on simulated files.

python -m benchmarks.reading
"""

import tempfile
import time
import tracemalloc
from datetime import date, timedelta
from pathlib import Path

import cv2

from edge.frames import PlantFrames
from edge.recordings.photos import read_photo
from edge.recordings.scan import scan
from edge.recordings.temperatures import read_thermal
from edge.recordings.thermal_png import encode_thermal
from edge.report.thumbnails import thumbnails
from edge.scene import Scene
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera
from edge.simulator.design import Design


def cpu_seconds(work, repeats):
    def once():
        start = time.process_time()
        work()
        return time.process_time() - start

    return sorted(once() for _ in range(repeats))[repeats // 2]


def scanning(folder, days):
    for day in range(days):
        day_folder = folder / str(date(2026, 1, 1) + timedelta(day))
        day_folder.mkdir(parents=True)
        for plant in range(125):
            for ending in ("rgb.jpg", "thermal.png"):  # the archive's files are not opened
                (day_folder / f"A{plant:03}_073000_{ending}").touch()
    seconds = cpu_seconds(lambda: scan(folder, Scene()), repeats=1)
    tracemalloc.start()
    files = 2 * len(scan(folder, Scene()).shots)
    memory = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"| Scan an archive of {files:,} files | {seconds:.2f} s, {memory:.0f} MB of heap |")


def decoding(folder):
    pair = Camera(Bench(Design(plants=4))).shoot("A01", 10)
    photo, thermal = folder / "rgb.jpg", folder / "thermal.png"
    cv2.imwrite(str(photo), cv2.resize(pair.photo, (4032, 3024)), [cv2.IMWRITE_JPEG_QUALITY, 90])
    thermal.write_bytes(encode_thermal(pair.capture.thermal))
    masks = pair.photo_labels == 255, pair.thermal_labels == 255
    frames = PlantFrames(pair.photo, masks[0], pair.capture.thermal, masks[1])
    height, width = pair.capture.thermal.values.shape
    for name, work in {
        "Read a 12-megapixel JPEG at an eighth of its size": lambda: read_photo(photo, 384),
        "The same in OpenCV alone": lambda: cv2.imread(str(photo), cv2.IMREAD_REDUCED_COLOR_8),
        f"Read an archived {width}x{height} thermal frame": lambda: read_thermal(thermal),
        "Make a plant's two thumbnails": lambda: thumbnails(frames),
    }.items():
        print(f"| {name} | {1000 * cpu_seconds(work, repeats=21):.1f} ms |")


def main():
    print("| Work | CPU |\n|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        decoding(Path(folder))
        for days in (20, 200):
            scanning(Path(folder, str(days)), days)


if __name__ == "__main__":
    main()
