"""What each camera's child process adds to the daemon's memory, and its CPU use when idle.

The serial camera talks to the emulated bridge and the Pi camera to the fake picamera2, whose
real libraries are not counted. Linux only.
"""

import contextlib
import os
import tempfile
import time
from pathlib import Path

import cv2  # noqa: F401  The daemon has these libraries loaded, and shares their pages.

from edge.hardware.child import ChildCamera
from edge.hardware.settings import PiCamera, SerialThermal
from tests.hardware.emulators.bridge import Bridge
from tests.hardware.emulators.world import World

ROOT = Path(__file__).resolve().parents[1]
READS = 30


def pss_mb(pid: int) -> float:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def cpu_ticks(pid: int) -> int:
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))


def main() -> None:
    os.environ["PYTHONPATH"] = f"{ROOT / 'tests/hardware/emulators/pi'}:{ROOT}"
    print(f"| Child | PSS after 1 read | after {READS} | CPU ticks in 2 idle seconds |")
    print("|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Bridge(Path(folder, "port"), World()) as bridge:
        for settings in (SerialThermal(port=bridge.port), PiCamera(size=(640, 480))):
            with contextlib.closing(ChildCamera(settings, Path(folder), lambda: None)) as camera:
                pid, sizes = camera.pid, []
                for _ in range(READS):
                    camera.read()
                    sizes.append(pss_mb(pid))
                busy = cpu_ticks(pid)
                time.sleep(2)
                idle = cpu_ticks(pid) - busy
            print(f"| {settings.type} | {sizes[0]:.0f} MB | {sizes[-1]:.0f} MB | {idle} |")


if __name__ == "__main__":
    main()
