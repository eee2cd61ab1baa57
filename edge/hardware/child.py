"""Keeps a camera in a child process, because its libraries can block for ever."""

import contextlib
import math
import os
import signal
import subprocess
import sys
import time
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from edge.hardware.device import DeviceError, Reading, Tick, hung
from edge.hardware.drivers import open_camera
from edge.hardware.settings import RealCamera

CLOSE_SECONDS = 3


class ChildCamera:
    def __init__(self, settings: RealCamera, state_dir: Path, tick: Tick) -> None:
        self._timeout = settings.timeout_seconds
        self._tick = tick
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = _start(theirs.fileno())
        self.pid = self._process.pid
        try:
            self._ask((settings, state_dir))
        except BaseException:
            self.close()
            raise

    def read(self) -> Reading[Any]:
        reading: Reading[Any] = self.call("read")
        return reading

    def call(self, method: str) -> Any:
        """Run one of the driver's methods."""
        return self._ask(method)

    def close(self) -> None:
        self._pipe.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_SECONDS)
        self._process.kill()
        # A process stuck inside the kernel outlives even this; subprocess reaps it later.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(CLOSE_SECONDS)

    def _ask(self, request: object) -> Any:
        deadline = time.monotonic() + self._timeout
        try:
            self._pipe.send(request)
            while not self._pipe.poll(min(1, self._timeout)):
                self._tick()
                if time.monotonic() > deadline:
                    self._process.kill()
                    raise hung(self._timeout)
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
            [sys.executable, "-P", "-m", __name__, str(pipe)],
            pass_fds=[pipe],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,  # ours may be carrying JSON
            env={**quiet, **os.environ, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent, which then closes the child
        )
    except OSError as error:
        raise DeviceError(f"could not be started ({error.strerror})", "reboot the rig") from None


def _serve(pipe: Connection) -> None:
    """The alarm ends a child that hangs after its parent has gone, whatever it is stuck in."""
    settings, state_dir = pipe.recv()
    patience = math.ceil(settings.timeout_seconds) + CLOSE_SECONDS
    signal.alarm(patience)
    camera = open_camera(settings, state_dir)
    try:
        answer = None
        while True:
            signal.alarm(0)
            pipe.send(answer)
            method = pipe.recv()
            signal.alarm(patience)
            answer = getattr(camera, method)()
    except Exception as error:
        _report(pipe, error)  # before closing, which may hang
    finally:
        signal.alarm(CLOSE_SECONDS)
        with contextlib.suppress(Exception):
            camera.close()


def _report(pipe: Connection, error: Exception) -> None:
    if not isinstance(error, DeviceError):
        error = DeviceError(f"failed ({type(error).__name__}: {error})")
    with contextlib.suppress(OSError):  # the parent has closed the pipe
        pipe.send(error)


if __name__ == "__main__":
    with Connection(int(sys.argv[1])) as parent:
        try:
            _serve(parent)
        except Exception as failure:
            _report(parent, failure)
