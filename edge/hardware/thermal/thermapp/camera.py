"""Drives a Therm-App: streaming, the bias loop, and counts to degrees."""

import contextlib
import itertools
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edge.config.devices import ThermApp
from edge.core.frames import Floats, Mask, Thermal
from edge.hardware.device import DeviceError, Reading
from edge.hardware.thermal.averaging import Counts, average, to_thermal
from edge.hardware.thermal.thermapp import wire
from edge.hardware.thermal.thermapp.factory import Factory
from edge.hardware.thermal.thermapp.pixels import COVER_REMEDY, Cover, fill_bad
from edge.hardware.thermal.thermapp.usb_link import UsbLink
from edge.hardware.thermal.thermapp.wire import BIAS, FPA, LEVEL, Frame

SILENCE_SECONDS = 3.0
_STALE_FRAMES = 2  # the one withheld while nobody read, and the one then being exposed
_STEADY_FRAMES = 4
_SETTLE_FRAMES = 400  # 15 s; it usually takes 1.5
_DEAD_BAND = 7
_COVER_FRAMES = 50
_MAX_CLIPPED = 0.02


class ThermAppDriver:
    def __init__(self, settings: ThermApp, state_dir: Path) -> None:
        self._settings = settings
        self._link = UsbLink()
        self._block = list(wire.START_BLOCK)
        self._serial = next(self._fresh_frames()).serial
        self._cover_file = state_dir / "thermapp" / f"{self._serial}-cover.npz"
        self._folder = Path(settings.factory_dir or state_dir / "thermapp")
        if self._folder.name != str(self._serial):
            self._folder /= str(self._serial)
        # Files that the config names must be there; without that, they are optional.
        self._factory = None
        if settings.factory_dir or self._folder.is_dir():
            self._factory = Factory(self._folder)
            for word in wire.FACTORY_WORDS:
                self._block[word] = self._factory.block[word]
            self._link.write(wire.BLOCK.pack(*self._block))

    def read(self) -> Reading[Thermal]:
        frames = self._fresh_frames()
        if self._factory:
            self._settle_bias(frames, self._factory)
            counts, fpa = self._average(frames, self._settings.frames)
            values, good = self._factory.celsius(counts, fpa, self._block[BIAS]), self._factory.good
        else:
            cover = self._load_cover()
            counts, fpa = self._average(frames, self._settings.frames)
            values, good = cover.flatten(counts), cover.good
        _check_range(counts, good)
        thermal = to_thermal(fill_bad(values, good), self._settings, celsius=bool(self._factory))
        recorded = {"serial": self._serial, "bias": self._block[BIAS], "fpa_count": round(fpa)}
        return Reading(thermal, recorded | {"frames": self._settings.frames})

    def measure_cover(self) -> None:
        if self._factory:
            raise DeviceError("has its factory files", "it needs no picture of a covered lens")
        Cover(self._average(self._fresh_frames(), _COVER_FRAMES)[0]).save(self._cover_file)

    def close(self) -> None:
        self._block[wire.MODE] = wire.IDLE
        with contextlib.suppress(DeviceError):
            self._link.write(wire.BLOCK.pack(*self._block))
        self._link.close()

    def _load_cover(self) -> Cover:
        if not self._cover_file.exists():
            raise DeviceError(
                "has no calibration",
                f"copy its factory files to {self._folder}, or else {COVER_REMEDY}",
            )
        return Cover.load(self._cover_file)

    def _fresh_frames(self) -> Iterator[Frame]:
        return itertools.islice(self._stream(), _STALE_FRAMES, None)

    def _stream(self) -> Iterator[Frame]:
        reader, last_frame, resend = wire.FrameReader(), time.monotonic(), True
        while time.monotonic() - last_frame < SILENCE_SECONDS:
            if resend:  # once a frame, as single writes get lost
                self._link.write(wire.BLOCK.pack(*self._block))
            data = self._link.read()
            resend = not data
            for frame in reader.feed(data):
                yield frame
                last_frame, resend = time.monotonic(), True
        raise DeviceError("sends no whole 384x288 frame", "plug it straight into the Pi, no hub")

    def _echoes_block(self, frame: Frame) -> bool:
        return all(frame.words[word] == self._block[word] for word in (BIAS, LEVEL))

    def _settle_bias(self, frames: Iterator[Frame], factory: Factory) -> None:
        """Degrees are right only with the scene's mean on target, so this runs at every plant."""
        steady = 0
        for frame in itertools.islice(frames, _SETTLE_FRAMES):
            if not self._echoes_block(frame):  # stepping again before the echo would oscillate
                steady = 0
                continue
            error = 256 * factory.target - float((frame.pixels >> 4).mean())
            if abs(error) <= _DEAD_BAND:
                steady += 1
                if steady == _STEADY_FRAMES:
                    return
                continue
            steady = 0
            stepped = self._block[BIAS] + int(error / _DEAD_BAND)
            self._block[BIAS] = min(max(stepped, factory.lowest_bias + 1), factory.highest_bias - 1)
        raise DeviceError(
            "cannot adjust itself to the scene",
            "shade its body from the sun, and check that the factory files are its own",
        )

    def _average(self, frames: Iterator[Frame], count: int) -> tuple[Floats, float]:
        """The mean counts, and the sensor's mean temperature count, which jitters."""
        fpa: list[int] = []

        def pixels() -> Iterator[Counts]:
            for frame in filter(self._echoes_block, frames):
                fpa.append(frame.words[FPA])
                yield frame.pixels

        return average(pixels(), count), float(np.mean(fpa[-count:]))


def _check_range(counts: Floats, good: Mask) -> None:
    """Leaves are the coolest thing in view, so they are the first to be lost at the floor."""
    floor, ceiling = np.mean(counts[good] == 0), np.mean(counts[good] == wire.FULL_SCALE)
    if floor > _MAX_CLIPPED or ceiling > 0.5:
        raise DeviceError("sees more than its range can hold", "shade hot surfaces in its view")
