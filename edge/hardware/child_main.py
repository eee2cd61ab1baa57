"""The child process around one camera's driver. It imports little, as each import costs memory.

Its standard input is a socket. Each pickled request on it gets one pickled answer: first the
settings, then the names of methods.
"""

import contextlib
import math
import pickle
import signal
import sys
from typing import IO

from edge.hardware.device import DeviceError
from edge.hardware.drivers import open_camera

CLOSE_SECONDS = 3


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    """The alarm ends a child that hangs after its parent has gone, whatever it is stuck in."""
    settings, state_dir = pickle.load(requests)
    patience = math.ceil(settings.timeout_seconds) + CLOSE_SECONDS
    signal.alarm(patience)
    camera = open_camera(settings, state_dir)
    try:
        answer = None
        while True:
            signal.alarm(0)
            _send(answers, answer)
            method = pickle.load(requests)
            signal.alarm(patience)
            answer = getattr(camera, method)()
    except Exception as error:
        _report(answers, error)  # before closing, which may hang
    finally:
        signal.alarm(CLOSE_SECONDS)
        with contextlib.suppress(Exception):
            camera.close()


def _report(answers: IO[bytes], error: Exception) -> None:
    if not isinstance(error, DeviceError):
        error = DeviceError(f"failed ({type(error).__name__}: {error})")
    with contextlib.suppress(OSError):  # the parent has closed the pipe
        _send(answers, error)


if __name__ == "__main__":
    with (
        contextlib.suppress(BrokenPipeError),
        open(sys.stdin.fileno(), "wb", closefd=False) as to_parent,
    ):
        try:
            _serve(sys.stdin.buffer, to_parent)
        except Exception as failure:
            _report(to_parent, failure)
