"""Checks of the computer. They import no numpy, which may be the very thing that is broken."""

import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from edge.config.rig import Config
from edge.setup.findings import Finding

_TRY_LIBRARIES = (
    "import numpy; from edge.vision.segment import vegetation; "
    "vegetation(numpy.zeros((64, 64, 3), numpy.uint8))"
)
_LOW_VOLTAGE, _TOO_HOT = 0x10001, 0x80008  # now, or since the last boot
_THROTTLED = 0x60006


def check_libraries() -> Finding:
    numpy = metadata.version("numpy")
    if not find_spec("ai_edge_litert") and find_spec("tflite_runtime") and numpy[0] != "1":
        return Finding(
            "libraries",
            "fault",
            f"tflite-runtime and Bookworm's picamera2 cannot work with numpy {numpy}",
            f"{sys.executable} -m pip install 'numpy<2' 'opencv-python-headless<4.12'",
        )
    # In a process of its own, as a clash between binaries can crash it.
    trial = subprocess.run(
        [sys.executable, "-P", "-c", _TRY_LIBRARIES], capture_output=True, text=True
    )
    if trial.returncode:
        why = (trial.stderr.strip().splitlines() or ["it crashed"])[-1]
        remedy = (
            "run systemd/install.sh again, or install edge-capture in a new virtual environment"
        )
        return Finding(
            "libraries", "fault", f"a network cannot run on numpy {numpy}: {why}", remedy
        )
    return Finding("libraries", "ok", f"numpy {numpy}, OpenCV and TFLite work together")


def check_disk(config: Config, state: Path) -> Finding:
    existing = next(folder for folder in (state, *state.parents) if folder.exists())
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        text = f"{state} cannot be written ({error.strerror})"
        return Finding("disk", "fault", text, "use sudo, or set state_dir to a folder of your own")
    free_mb, floor = shutil.disk_usage(existing).free // 1_000_000, config.archive.min_free_mb
    text = f"{free_mb / 1000:.1f} GB free for {state}"
    if free_mb < floor:
        remedy = f"free some space, or lower archive.min_free_mb from {floor}"
        return Finding("disk", "fault", f"only {text}", remedy)
    return Finding("disk", "ok", text)


def check_power() -> Iterator[Finding]:
    """Only a Pi can tell."""
    if not shutil.which("vcgencmd"):
        return
    reply = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True).stdout
    if not (found := re.match(r"throttled=(0x[0-9a-fA-F]+)", reply)):
        yield Finding("power", "warning", "vcgencmd gave no answer", "add the user to group video")
    elif int(found[1], 16) & _LOW_VOLTAGE:
        remedy = "use the Pi's own power supply, and a powered hub for USB cameras"
        yield Finding("power", "fault", "the voltage has been too low since the last boot", remedy)
    elif int(found[1], 16) & (_TOO_HOT | _THROTTLED):
        yield Finding("power", "warning", "heat has slowed the Pi", "shade and ventilate its case")
    else:
        yield Finding("power", "ok", "no low voltage or overheating since the last boot")
