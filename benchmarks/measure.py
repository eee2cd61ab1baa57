"""Times a whole command, and finds its peak memory."""

import contextlib
import os
import platform
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    output: str


def measure(*command, codes=(0,)):
    """Keep the caller small: Linux counts its memory at the fork towards the child's peak."""
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if os.waitstatus_to_exitcode(status) not in codes:
        sys.exit(f"{command} failed:\n{text[-2000:]}")
    return Measured(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, text)


def ours(name, *arguments, codes=(0,)):
    return measure(Path(sys.executable).with_name(name), *arguments, codes=codes)


def in_child(function, *arguments, **named):
    with ProcessPoolExecutor(1) as child:
        return child.submit(function, *arguments, **named).result()


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory(prefix="rig") as folder:
        yield Path(folder)


def machine():
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    names = [
        line.split(":")[1].strip() for line in lines if line.startswith(("model name", "Model"))
    ]
    cores = len(os.sched_getaffinity(0))
    return f"{names[-1] if names else platform.machine()}, {cores} cores"
