"""A V4L2 video device, through OpenCV."""

import os
from pathlib import Path
from typing import Any

import cv2
from numpy.typing import NDArray

from edge.hardware.device import DeviceError

VIDEO_CLASS = Path("/sys/class/video4linux")
_QUEUED_FRAMES = 5  # OpenCV's four buffers, and the frame that was being exposed


def find_video_device(usb_id: str) -> str:
    """The capture node of the camera with this vendor:product; its number varies between boots."""
    for node in sorted(VIDEO_CLASS.glob("video*")):
        usb = (node / "device").resolve().parent
        if (usb / "idVendor").exists() and (node / "index").read_text().strip() == "0":
            ids = ((usb / name).read_text().strip() for name in ("idVendor", "idProduct"))
            if ":".join(ids) == usb_id:
                return f"/dev/{node.name}"
    raise DeviceError(
        "is not connected",
        f"plug it in; if lsusb does not show it as {usb_id}, set `device` to its name under "
        "/dev/v4l/by-id/",
    )


class Video:
    def __init__(self, device: str, fourcc: str, size: tuple[int, int]) -> None:
        self._capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
        if not self._capture.isOpened():
            raise _cannot_open(device)
        self.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*fourcc))
        self.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        self.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        self.set(cv2.CAP_PROP_BUFFERSIZE, 1)

    def set(self, control: int, value: float) -> bool:
        return self._capture.set(control, value)

    def get(self, control: int) -> float:
        return self._capture.get(control)

    def skip(self, frames: int = _QUEUED_FRAMES) -> None:
        """Drop what was queued while nobody read, which shows an earlier station."""
        for _ in range(frames):
            if not self._capture.grab():
                raise _no_pictures()

    def frame(self) -> NDArray[Any]:
        delivered, frame = self._capture.read()
        if not delivered:
            raise _no_pictures()
        return frame

    def close(self) -> None:
        self._capture.release()


def _no_pictures() -> DeviceError:
    return DeviceError("sends no pictures", "check its cable, and that no other program has it")


def _cannot_open(device: str) -> DeviceError:
    if not Path(device).exists():
        return DeviceError(
            f"is not connected at {device}",
            "plug it in, and set `device` to its name under /dev/v4l/by-id/",
        )
    if not os.access(device, os.R_OK | os.W_OK):
        return DeviceError(
            f"at {device} may not be used by this user", "add the user to the group video"
        )
    return DeviceError(
        f"at {device} cannot be opened",
        "close other programs that use it, and choose the name that ends in index0",
    )
