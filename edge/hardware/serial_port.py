"""A serial port on which no call blocks for long, and every failure is a DeviceError."""

import contextlib
import errno
import termios
from collections.abc import Iterator

import serial

from edge.hardware.device import DeviceError

POLL_SECONDS = 0.05
_FAILURES = (OSError, termios.error)  # SerialException is an OSError


class SerialPort:
    def __init__(self, path: str, baud: int) -> None:
        try:
            self._port = serial.Serial(
                path, baud, timeout=POLL_SECONDS, write_timeout=2, exclusive=True
            )
        except (*_FAILURES, ValueError) as error:
            raise _cannot_open(path, error) from None

    def read(self) -> bytes:
        """Whatever has arrived, which after a short wait may be nothing."""
        with _as_device_error():
            return self._port.read(max(1, self._port.in_waiting))

    def write(self, data: bytes) -> None:
        with _as_device_error():
            self._port.write(data)

    def close(self) -> None:
        with contextlib.suppress(*_FAILURES):
            self._port.close()


@contextlib.contextmanager
def _as_device_error() -> Iterator[None]:
    try:
        yield
    except _FAILURES:
        raise DeviceError("was disconnected") from None


def _cannot_open(path: str, error: Exception) -> DeviceError:
    match getattr(error, "errno", None):
        case errno.ENOENT:
            return DeviceError(
                f"is not connected at {path}",
                "plug it in, and set `port` to its name under /dev/serial/by-id/",
            )
        case errno.EACCES:
            return DeviceError(
                f"at {path} may not be used by this user", "add the user to the group dialout"
            )
        case errno.EAGAIN | errno.EBUSY:
            return DeviceError(f"at {path} is in use", "close the other program that has it open")
    return DeviceError(f"at {path} cannot be opened ({error})", "check `port` and `baud`")
