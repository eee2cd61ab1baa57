"""Every command on a small and a large simulated input, and refusals under a memory cap.

python -m benchmarks.scale [--train] [small] [usual] [days] [plants] [files]

Frames are small (320x240 photos, 160x120 thermal), so that costs that grow with the number of
plants, days or files stand out. --train adds fit and evaluate. With no shape named, all run, for
about half an hour.
"""

import argparse
import contextlib
import sys
from pathlib import Path

from benchmarks.measure import in_child, machine, measure, ours, scratch_folder

SHAPES = {  # plants, days
    "small": (24, 7),
    "usual": (120, 17),
    "days": (24, 170),
    "plants": (1200, 7),
    "files": (150, 170),
}
CAP_BYTES = 1_000_000_000  # of address space, which libraries reserve far more of than they use


def write(folder, plants, days):
    from edge.simulator.camera import Optics
    from edge.simulator.recording import write_recording

    optics = Optics(photo_size=(320, 240), thermal_size=(160, 120))
    write_recording(folder, plants, days, seed=41, truth=False, optics=optics)


def show(name, run, units=None):
    each = f"{run.cpu_seconds / units * 1000:7.2f} ms of CPU a plant-day" if units else ""
    print(f"  {name:22} {run.seconds:7.2f} s {run.peak_mb:5.0f} MB {each}", flush=True)


def bench(scratch, port, plants, days, *, train):
    frames, config, units = scratch / "frames", scratch / "rig.yaml", plants * days
    script = f"from benchmarks.scale import *; write(Path({str(frames)!r}), {plants}, {days})"
    show("simulate", measure(sys.executable, "-c", script), units)
    config.write_text(
        f"rig: {scratch.name}\nstate_dir: state\nmqtt: {{host: 127.0.0.1, port: {port}}}\n"
    )
    references = ",".join(sorted({path.name.split("_")[0] for path in frames.glob("2*/A*")})[:4])
    judge, rig = [frames, "--models=demo", f"--reference={references}"], ["--config", config]
    show("replay", ours("edge-capture", "--dry-run", *judge), units)
    show("take in and publish", ours("edge-capture", *judge, *rig), units)
    show("the same again", ours("edge-capture", *judge, *rig), units)
    show("report", ours("edge-rig", "report", scratch / "report.html", *rig), units)
    show("export", ours("edge-rig", "export", scratch / "days.csv", *rig), units)
    show("status", ours("edge-rig", "status", *rig))
    if train:
        out = "--out", scratch / "out"
        show("evaluate", ours("edge-train", "evaluate", *judge[:2], "--new-plants", *out), units)
        # A short trial may well fail a gate, after the same work.
        show("fit", ours("edge-train", "fit", frames, *out, codes=(0, 4)), units)


def write_oversized(folder):
    import cv2
    import numpy as np

    (folder / "frames").mkdir()
    cv2.imwrite(str(folder / "frames/wide.png"), np.zeros((20_000, 20_000), np.uint8))
    for name in ("frames/heavy.jpg", "frames/heavy.csv", "heavy.yaml"):
        with (folder / name).open("wb") as file:
            file.write(b"\xff\xd8\xff" if name.endswith("jpg") else b"1,2\n")
            file.truncate(4_000_000_000)
    plants = "".join(f"- id: P{n}\n" for n in range(20_000))
    (folder / "crowded.yaml").write_text(f"rig: r\nplants:\n{plants}")


def refusals(folder):
    in_child(write_oversized, folder)
    rig = "prlimit", f"--as={CAP_BYTES}", Path(sys.executable).with_name("edge-rig")
    for name, arguments in {
        "400-megapixel PNG": ("inspect", folder / "frames/wide.png"),
        "4 GB JPEG": ("inspect", folder / "frames/heavy.jpg"),
        "4 GB table": ("inspect", folder / "frames/heavy.csv"),
        "4 GB config": ("status", "--config", folder / "heavy.yaml"),
        "20,000 plants": ("status", "--config", folder / "crowded.yaml"),
    }.items():
        show(name, run := measure(*rig, *arguments, codes=(2,)))
        print(f"    {run.output.strip().replace(str(folder), '')}")


def main():
    from tests.broker import Broker

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train", action="store_true")
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    options = parser.parse_args()
    print(f"Simulated, on {machine()}")
    for name in ("edge-capture", "edge-rig", "edge-train"):
        show(f"{name} --help", ours(name, "--help"))
    with scratch_folder() as scratch:
        print("Refusals")
        refusals(scratch)
    for name in options.shapes:
        plants, days = SHAPES[name]
        print(f"{name}: {plants} plants, {days} days, {2 * plants * days} files")
        with scratch_folder() as scratch, contextlib.ExitStack() as held:
            broker = Broker(scratch).start()
            held.callback(broker.stop)
            # Training keeps every frame unpacked: for the most files, that is 12 GB.
            bench(scratch, broker.port, plants, days, train=options.train and name != "files")


if __name__ == "__main__":
    main()
