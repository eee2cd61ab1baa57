"""Finds and names the pots of a new rig."""

import itertools
import string
from collections.abc import Sequence
from pathlib import Path

import cv2

from edge.config.rig import Config
from edge.config.scene import Plant, Region
from edge.core.errors import EdgeError
from edge.core.frames import Pixels
from edge.recordings.formats.photos import decode_photo, read_photo
from edge.setup.preview import with_regions
from edge.setup.snapshot import exclusive_devices

PHOTO_SIDE = 1600


def bench_photo(picture: Path | None, config: Config) -> Pixels:
    if picture:
        return read_photo(picture, PHOTO_SIDE).pixels
    with exclusive_devices(config) as devices:
        shot = devices.look(())
    if shot.jpeg is None:
        raise EdgeError(f"{shot.faults['camera']}: {shot.remedies['camera']}")
    return decode_photo(shot.jpeg, PHOTO_SIDE).pixels


def name_regions(regions: Sequence[Region]) -> dict[str, Region]:
    """A01, A02, ... along the top row, then B01, as a grid would name them."""
    rows: list[list[Region]] = []
    for region in sorted(regions, key=_middle):
        if rows and _middle(region) < rows[-1][0][1] + rows[-1][0][3]:
            rows[-1].append(region)
        else:
            rows.append([region])
    letters = [*string.ascii_uppercase]
    letters += [first + second for first in letters for second in letters]
    return {
        f"{letter}{number:02d}": region
        for letter, row in zip(letters, rows, strict=False)
        for number, region in enumerate(sorted(row), 1)
    }


def save_named_pots(beside: Path, pixels: Pixels, plants: Sequence[Plant]) -> Path:
    names = (f"{beside.stem}-pots{f'-{n}' if n > 1 else ''}.jpg" for n in itertools.count(1))
    path = next(path for path in map(beside.with_name, names) if not path.exists())
    path.write_bytes(cv2.imencode(".jpg", with_regions(pixels, plants))[1].tobytes())
    return path


def _middle(region: Region) -> float:
    return region[1] + region[3] / 2
