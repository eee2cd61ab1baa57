"""Bad pixels, and the offsets that stand in for factory files."""

import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edge.core.frames import Floats, Mask
from edge.hardware.device import DeviceError
from edge.hardware.thermal.thermapp.wire import HEIGHT, WIDTH
from edge.recordings.files import replacing

COVER_REMEDY = "cover the lens and run: edge-rig calibrate --lens-covered"
_VERSION = 1
_BAD_COUNTS = 250


def fill_bad(values: Floats, good: Mask) -> Floats:
    """Give each bad pixel the median of the good ones among its 5x5 neighbours."""
    filled, typical = values.copy(), np.median(values[good])
    for row, column in np.argwhere(~good):
        near = np.s_[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
        neighbours = values[near][good[near]]
        filled[row, column] = np.median(neighbours) if neighbours.size else typical
    return filled


@dataclass(frozen=True)
class Cover:
    """The mean frame with the lens covered. Taking it off leaves a picture, but no degrees."""

    counts: Floats

    @property
    def good(self) -> Mask:
        good: Mask = np.abs(self.counts - self.counts.mean()) <= _BAD_COUNTS
        return good

    def flatten(self, counts: Floats) -> Floats:
        return counts - self.counts + np.float32(self.counts.mean())

    def save(self, path: Path) -> None:
        if self.good.mean() < 0.95:
            raise DeviceError("does not see an even surface", COVER_REMEDY)
        with replacing(path) as file:
            np.savez(file, version=_VERSION, counts=self.counts)

    @classmethod
    def load(cls, path: Path) -> "Cover":
        try:
            with path.open("rb") as file, np.load(file) as saved:
                if saved["version"] == _VERSION and saved["counts"].shape == (HEIGHT, WIDTH):
                    return cls(saved["counts"])
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            pass
        raise DeviceError(f"cannot use its offsets in {path}", COVER_REMEDY)
