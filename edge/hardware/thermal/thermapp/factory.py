"""One Therm-App's factory files, which turn its counts into degrees."""

import struct
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats
from edge.hardware.device import DeviceError
from edge.hardware.thermal.thermapp.wire import HEIGHT, WIDTH

_REMEDY = "copy the whole folder again from the phone's ThermApp folder"
_MAP_TYPES = {0: "<f8", 1: "<f4"}  # by the format in 0.bin


class Factory:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        form = struct.unpack_from("<H", self._read(0, 152))[0]
        if form not in _MAP_TYPES:
            raise DeviceError(
                f"has factory files of format {form}, which is not supported",
                f"move {folder} away, to use the camera without degrees",
            )
        if form == 0:
            block = self._numbers(11, "<f8", 32)
            self.block = tuple(int(word) & 0xFFFF for word in block)
            self.lowest_bias, self.highest_bias, self.target = 1392, 2949, 0.5
        else:
            values = struct.unpack_from("<32H2Hf", self._read(11, 104))
            self.block = values[:32]
            self.lowest_bias, self.highest_bias, self.target = values[32:]
        if not (0 < self.target < 1 and self.lowest_bias < self.highest_bias):
            raise DeviceError(f"has a damaged factory file, {folder / '11.bin'}", _REMEDY)
        self._maps = {
            number: self._numbers(number, _MAP_TYPES[form], HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
            for number in range(1, 11)
        }
        self.good = self._maps.pop(1) != 0

    def celsius(self, counts: Floats, fpa: float, bias: int) -> Floats:
        # In float64: the terms are far larger than their sum.
        def c(number: int) -> NDArray[np.float64]:
            return self._maps[number].astype(np.float64)

        p, t, v = counts, fpa, bias
        offset = c(6) + (c(2) + c(3) * t) * t + (c(8) + c(9) * v) * v
        slope = c(5) + c(7) * p + c(4) * t + c(10) * v
        return ((offset + slope * p) / 100).astype(np.float32)

    def _numbers(self, number: int, dtype: str, count: int) -> Floats:
        values = np.frombuffer(self._read(number, count * np.dtype(dtype).itemsize), dtype)
        if not np.isfinite(values).all():
            raise DeviceError(f"has a damaged factory file, {self._folder}/{number}.bin", _REMEDY)
        return values

    def _read(self, number: int, size: int) -> bytes:
        path = self._folder / f"{number}.bin"
        try:
            if path.stat().st_size != size:
                raise DeviceError(f"has a factory file of the wrong size, {path}", _REMEDY)
            return path.read_bytes()
        except OSError as error:
            raise DeviceError(f"cannot read {path} ({error.strerror})", _REMEDY) from None
