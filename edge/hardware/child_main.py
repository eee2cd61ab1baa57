"""The child process around one camera's driver. It imports little, as each import costs memory.

Its standard input is a multiprocessing pipe. Each request on it gets one reply: first the
settings, then the names of methods.
"""

import contextlib
import math
import signal
import sys
from multiprocessing.connection import Connection

from edge.hardware.device import DeviceError
from edge.hardware.drivers import open_camera

CLOSE_SECONDS = 3


def serve(parent: Connection) -> None:
    """SIGALRM ends a child that hangs after its parent has gone, whatever it is stuck in."""
    camera, reply = None, None
    try:
        settings, state_dir = parent.recv()
        timeout = math.ceil(settings.timeout_seconds) + CLOSE_SECONDS
        signal.alarm(timeout)
        camera = open_camera(settings, state_dir)
        while True:
            signal.alarm(0)
            parent.send(reply)
            method = parent.recv()
            signal.alarm(timeout)
            reply = getattr(camera, method)()
    except Exception as error:
        if not isinstance(error, DeviceError):
            error = DeviceError(f"failed ({type(error).__name__}: {error})")
        with contextlib.suppress(OSError):  # the parent has closed the pipe
            parent.send(error)  # before closing the camera, which may hang
    finally:
        if camera is not None:
            signal.alarm(CLOSE_SECONDS)
            with contextlib.suppress(Exception):
                camera.close()


if __name__ == "__main__":
    serve(Connection(sys.stdin.fileno()))
