"""The Therm-App's two bulk endpoints."""

import contextlib
import errno
from collections.abc import Iterator

import usb.core
import usb.util

from edge.hardware.device import DeviceError

VENDOR, PRODUCT = 0x1772, 0x0002
_OUT, _IN = 0x02, 0x81
_READ_BYTES = 64 * 1024  # a multiple of 512: no short packet ends a frame
_TIMEOUT_MS = 500


class UsbLink:
    def __init__(self) -> None:
        try:
            self._device = usb.core.find(idVendor=VENDOR, idProduct=PRODUCT)
        except usb.core.NoBackendError:
            raise DeviceError("needs libusb", "sudo apt install libusb-1.0-0") from None
        if self._device is None:
            raise DeviceError("is not connected", "plug it in; lsusb should show 1772:0002")
        with _as_device_error():
            self._device.set_configuration(1)
            usb.util.claim_interface(self._device, 0)

    def write(self, block: bytes) -> None:
        with _as_device_error(), contextlib.suppress(usb.core.USBTimeoutError):  # it is sent again
            self._device.write(_OUT, block, _TIMEOUT_MS)

    def read(self) -> bytes:
        with _as_device_error(), contextlib.suppress(usb.core.USBTimeoutError):
            return bytes(self._device.read(_IN, _READ_BYTES, _TIMEOUT_MS))
        return b""

    def close(self) -> None:
        usb.util.dispose_resources(self._device)


@contextlib.contextmanager
def _as_device_error() -> Iterator[None]:
    try:
        yield
    except usb.core.USBError as error:
        if error.errno == errno.EACCES:
            raise DeviceError(
                "may not be used by this user",
                "install the udev rule from systemd/, add the user to the group plugdev, and "
                "plug it in again",
            ) from None
        if error.errno == errno.EBUSY:
            raise DeviceError("is in use", "stop the other program that uses it") from None
        raise DeviceError("was disconnected") from None
