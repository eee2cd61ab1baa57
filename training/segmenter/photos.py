"""Reads a folder of photos and their masks: images/NAME.jpg beside masks/NAME.png."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import cv2
import numpy as np

from edge.core.errors import InputError
from edge.core.frames import Mask, Photo, Pixels
from edge.recordings.formats.photos import read_photo
from edge.vision.segment import at_working_size
from training.segmenter.render.textures import Field

MOST_PHOTOS = 5000  # all are held in memory, at up to 0.7 MB each
_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff"}
_LONG_SIDE = 640


def labelled_photos(
    folder: Path, match: str = "*", sized: Callable[[Pixels], Pixels] = at_working_size
) -> Iterator[tuple[str, Field]]:
    """Each photo's name, and its blue, green, red and vegetation at the size `sized` gives."""
    images = _pictures(folder / "images", match)
    if not images:
        raise InputError(f"{folder / 'images'} holds no photo whose name matches {match}")
    if len(images) > MOST_PHOTOS:
        raise InputError(
            f"{folder / 'images'} holds over {MOST_PHOTOS} photos; choose with --match"
        )
    masks = _pictures(folder / "masks", "*")
    if missing := sorted(images.keys() - masks.keys()):
        raise InputError(
            f"{len(missing)} of the photos have no mask, such as {images[missing[0]]}: "
            f"expected {folder / 'masks' / missing[0]}.png"
        )
    for name, path in images.items():
        photo = _read(path, _LONG_SIDE)
        pixels = sized(photo.pixels)
        mask = _read_mask(masks[name], photo.full_size).astype(np.uint8) * 255
        share = cv2.resize(mask, pixels.shape[1::-1], interpolation=cv2.INTER_AREA)
        yield name, np.dstack([pixels, share])


def _pictures(folder: Path, match: str) -> dict[str, Path]:
    if not folder.is_dir():
        raise InputError(f"{folder} is missing: the folder must hold images/ and masks/")
    found: dict[str, Path] = {}
    for path in sorted(folder.iterdir()):
        wanted = path.suffix.lower() in _SUFFIXES and fnmatchcase(path.name, match)
        if wanted and not path.name.startswith(".") and found.setdefault(path.stem, path) != path:
            raise InputError(f"{found[path.stem]} and {path.name} have the same name; keep one")
    return found


def _read(path: Path, long_side: int) -> Photo:
    try:
        return read_photo(path, long_side)
    except InputError as error:
        raise InputError(f"{path} cannot be used: {error}") from error


def _read_mask(path: Path, size: tuple[int, int]) -> Mask:
    """Vegetation is whatever is not black or transparent, so 1, 128, 255 and colours all count."""
    mask = _read(path, max(size))
    if mask.full_size != size:
        raise InputError(
            "{} is {} x {}, but its upright photo is {} x {}".format(path, *mask.full_size, *size)
        )
    level = mask.pixels.max(axis=2)
    lossy = path.suffix.lower() in {".jpg", ".jpeg"}  # whose black is not quite black near edges
    vegetation: Mask = level > (level.max() // 2 if lossy else 0)
    return vegetation
