"""Radiometric USB video cameras: Lepton on PureThermal, P2 Pro and TC001, and plain Y16."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from edge.config.devices import Y16, Lepton, P2Pro
from edge.core.frames import Thermal
from edge.hardware.device import DeviceError, Reading
from edge.hardware.thermal.averaging import Counts, average, to_thermal
from edge.hardware.video import Video, find_video_device


@dataclass(frozen=True)
class _Mode:
    fourcc: str
    width: int
    heights: tuple[int, ...]  # the first is asked for; any may come
    rows: slice  # those that hold temperatures
    kelvin_per_count: float | None


def _device_and_mode(settings: Lepton | P2Pro | Y16) -> tuple[str, _Mode]:
    if isinstance(settings, Lepton):  # two rows of telemetry may follow the picture
        mode = _Mode("Y16 ", 160, (120, 122), slice(120), 0.01)
        return settings.device or find_video_device("1e4e:0100"), mode
    if isinstance(settings, P2Pro):  # the upper half is a preview
        mode = _Mode("YUYV", 256, (384,), slice(192, 384), 1 / 64)
        return settings.device or find_video_device("0bda:5830"), mode
    width, height = settings.size
    return settings.device, _Mode("Y16 ", width, (height,), slice(None), settings.kelvin_per_count)


class UvcThermalDriver:
    def __init__(self, settings: Lepton | P2Pro | Y16) -> None:
        self._settings = settings
        device, self._mode = _device_and_mode(settings)
        self._video = Video(device, self._mode.fourcc, (self._mode.width, self._mode.heights[0]))
        self._video.set(cv2.CAP_PROP_CONVERT_RGB, 0)  # last: choosing a format turns it on again
        next(self._frames())  # starts the stream, and so the warming

    def read(self) -> Reading[Thermal]:
        self._video.skip()
        values = average(self._frames(), self._settings.frames)
        if scale := self._mode.kelvin_per_count:
            values = values * np.float32(scale) - np.float32(273.15)
        thermal = to_thermal(values, self._settings, celsius=scale is not None)
        return Reading(thermal, {"frames": self._settings.frames})

    def close(self) -> None:
        self._video.close()

    def _frames(self) -> Iterator[Counts]:
        mode = self._mode
        while True:
            data = self._video.frame().tobytes()  # the array's shape varies with OpenCV's version
            if len(data) not in [2 * mode.width * height for height in mode.heights]:
                raise DeviceError(
                    f"does not send {mode.width}x{mode.heights[0]} frames of 16 bits",
                    "check the `type` under `thermal` against v4l2-ctl --list-formats-ext",
                )
            yield np.frombuffer(data, "<u2").reshape(-1, mode.width)[mode.rows]
