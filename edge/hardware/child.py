"""Keeps a camera in a child process, because its libraries can block for ever.

Not `multiprocessing.Process`: forking is unsafe beside the daemon's threads, and spawning imports
the main module again, adds a 12 MB resource tracker, and waits at exit for a stuck child.
"""

import contextlib
import os
import subprocess
import sys
import time
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from edge.config.devices import RealCamera
from edge.hardware import child_main
from edge.hardware.child_main import CLOSE_SECONDS
from edge.hardware.device import DeviceError, Reading, Tick, timeout_error


class ChildCamera:
    def __init__(self, settings: RealCamera, state_dir: Path, tick: Tick) -> None:
        self._timeout = settings.timeout_seconds
        self._tick = tick
        self._pipe, child_end = Pipe()
        with child_end:
            self._process = _start(child_end.fileno())
        self.pid = self._process.pid
        try:
            self.call((settings, state_dir))
        except BaseException:
            self.close()
            raise

    def read(self) -> Reading[Any]:
        reading: Reading[Any] = self.call("read")
        return reading

    def close(self) -> None:
        self._pipe.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_SECONDS)
        self._process.kill()
        # A process stuck inside the kernel outlives even this; subprocess reaps it later.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_SECONDS)

    def call(self, request: object) -> Any:
        """Run the driver's method of this name. The first request holds the settings instead."""
        deadline = time.monotonic() + self._timeout
        try:
            self._pipe.send(request)
            while not self._pipe.poll(min(1, self._timeout)):
                self._tick()
                if time.monotonic() > deadline:
                    self._process.kill()
                    raise timeout_error(self._timeout)
            answer = self._pipe.recv()
        except (EOFError, OSError):
            raise DeviceError("crashed its driver", "the log may say why") from None
        if isinstance(answer, DeviceError):
            raise answer
        return answer


def _start(pipe: int) -> subprocess.Popen[bytes]:
    quiet = {"LIBCAMERA_LOG_LEVELS": "*:ERROR", "OPENCV_LOG_LEVEL": "ERROR"}
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", child_main.__name__],
            stdin=pipe,
            stdout=subprocess.DEVNULL,  # ours may be carrying JSON
            env={**quiet, **os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent, which then closes the child
        )
    except OSError as error:
        raise DeviceError(f"could not be started ({error.strerror})", "reboot the rig") from None
