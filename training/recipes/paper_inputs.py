"""What both papers' recipes share: their pictures, augmentation and export."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import cv2
import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.core.frames import Pixels
from edge.core.terminal import progress
from edge.stress.models.bundle import joined, last_days
from edge.stress.models.manifest import Picture
from training.dataset import Sample
from training.loop import Batch, Examples
from training.recipe import Job

Size = Annotated[str, Meta(pattern=r"^[1-9]\d{0,3}x[1-9]\d{0,3}$")]  # width x height
Count = Annotated[int, Meta(ge=1)]
Arrays = Mapping[Sample, NDArray[Any]]

NOISE = 0.15 * 255  # the chickpea paper's
_LARGEST_SIDE = 1024
_TYPICAL = 100  # inputs that set the int8 ranges


def sides(size: Size, smallest: int) -> tuple[int, int]:
    width, height = map(int, size.split("x"))
    if min(width, height) < smallest or max(width, height) > _LARGEST_SIDE:
        raise InputError(
            f"--option: this network cannot take {size}: "
            f"give sides of {smallest} to {_LARGEST_SIDE} pixels"
        )
    return width, height


def draw_all(job: Job, picture: Picture, name: str) -> Arrays:
    """The picture of each sample that has one. They stay on disk, as they may not fit in memory."""
    samples, path = job.train + job.validation, job.folder / f"{name}.pictures"
    drawn, shape = [], (0, 0, 0)
    with path.open("wb") as file, progress(f"Drawing for {name}", len(samples)) as step:
        for sample in samples:
            if (pixels := picture.draw(sample.frames())) is not None:
                file.write(pixels.tobytes())
                drawn.append(sample)
                shape = pixels.shape
            step()
    if not drawn:
        return {}
    return dict(zip(drawn, np.memmap(path, np.uint8, "r", shape=(len(drawn), *shape)), strict=True))


def parts_with(job: Job, arrays: Arrays) -> tuple[list[Sample], list[Sample]]:
    """The training and the validation samples that have an array."""
    return [s for s in job.train if s in arrays], [s for s in job.validation if s in arrays]


def recent(job: Job, arrays: Arrays, sample: Sample, days: int) -> NDArray[Any]:
    """A network's input from a plant's last days, put together as the Pi does it."""
    by_day = {s.day: arrays[s] for s in job.dataset.history(sample, days) if s in arrays}
    return joined(last_days(by_day, sample.day, days))


def examples(
    samples: Sequence[Sample], make: Callable[[Sample, np.random.Generator], NDArray[Any]]
) -> Examples:
    def batch(rows: NDArray[np.int_], random: np.random.Generator) -> Batch:
        inputs = np.array([make(samples[row], random) for row in rows], np.float32)
        return inputs, np.array([samples[row].label for row in rows])

    return Examples(len(samples), batch)


def typical(samples: Sequence[Sample]) -> list[Sample]:
    rows = np.random.default_rng(0).permutation(len(samples))[:_TYPICAL]
    return [samples[row] for row in rows]


@dataclass(frozen=True)
class Augmentation:
    """The most that a picture may be changed."""

    degrees: float
    shift: float  # as a share of each side
    shear: float = 0.0
    mirror: bool = False  # left to right
    upend: bool = False
    interpolation: int = cv2.INTER_LINEAR
    noise: float = 0.0  # standard deviation, in levels
    noisy_share: float = 0.0

    def choose(self, random: np.random.Generator) -> Callable[[Pixels], Pixels]:
        """One change, to be made to every frame of a sequence. Only its noise differs by frame."""
        turn, shear, *shift = random.uniform(-1, 1, 4)
        flips = np.where(np.array([self.mirror, self.upend]) & (random.random(2) < 0.5), -1, 1)
        rotation = cv2.getRotationMatrix2D((0, 0), turn * self.degrees, 1)[:, :2]
        linear = rotation @ [[1, shear * self.shear], [0, 1]] * flips
        noisy = random.random() < self.noisy_share

        def change(picture: Pixels) -> Pixels:
            size = picture.shape[1::-1]
            centre = (np.array(size) - 1) / 2
            offset = centre - linear @ centre + self.shift * np.multiply(shift, size)
            matrix = np.column_stack([linear, offset])
            moved = cv2.warpAffine(
                picture, matrix, size, flags=self.interpolation, borderMode=cv2.BORDER_REPLICATE
            )
            if noisy:
                grain = self.noise * random.standard_normal(moved.shape, np.float32)
                moved = np.rint(moved + grain).clip(0, 255)
            return moved.reshape(picture.shape).astype(np.uint8, copy=False)

        return change
