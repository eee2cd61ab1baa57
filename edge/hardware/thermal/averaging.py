"""From a thermal camera's stream to one averaged, upright frame."""

import time
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.config.devices import RealThermal
from edge.core.frames import Floats, Thermal
from edge.hardware.device import DeviceError

FROZEN_SECONDS = 20.0  # a shutter takes 2 s, but some cameras start with this long of junk
PLAUSIBLE_C = (-20, 80)

Counts = NDArray[np.integer[Any]]


def average(frames: Iterable[Counts], count: int) -> Floats:
    """The mean of `count` live frames in a row.

    A shutter event repeats a frame and then shifts the level, so it starts the run again.
    """
    previous: Counts | None = None
    total, summed = np.zeros((), np.float32), 0
    last_live = time.monotonic()
    for frame in frames:
        repeated = previous is not None and np.array_equal(frame, previous)
        previous = frame
        if repeated or frame.min() == frame.max():
            total, summed = np.zeros((), np.float32), 0
            if time.monotonic() - last_live > FROZEN_SECONDS:
                break
            continue
        last_live = time.monotonic()
        total, summed = total + frame.astype(np.float32), summed + 1
        if summed == count:
            return total / np.float32(count)
    raise DeviceError("is frozen: its picture does not change", "unplug it and plug it in again")


def to_thermal(values: Floats, settings: RealThermal, *, celsius: bool) -> Thermal:
    """Turn the frame to match the photo, and refuse degrees that no greenhouse has."""
    if celsius and not PLAUSIBLE_C[0] <= (mean := values.mean()) <= PLAUSIBLE_C[1]:
        raise DeviceError(
            f"reads {mean:.0f} °C, which cannot be right",
            "check the `type` under `thermal`, and that the camera is in its radiometric mode",
        )
    if settings.mirror:
        values = values[:, ::-1]
    values = np.rot90(values, -settings.rotate // 90)
    return Thermal(np.ascontiguousarray(values, np.float32), celsius)
