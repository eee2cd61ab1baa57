"""Writes the pictures that --masks asks for."""

from collections.abc import Sequence
from pathlib import Path

import cv2

from edge.core.errors import InputError
from edge.recordings.formats.photos import one_large_picture
from edge.recordings.shots import Recording
from edge.vision.observe import ViewAnalysis
from edge.vision.overlay import labels_at


def plan_masks(recordings: Sequence[Recording], out: Path) -> dict[Path, Path]:
    """Where each photo's mask goes. No mask may replace a frame or another mask."""
    photos: dict[Path, Path] = {}
    for recording in recordings:
        if out.resolve().is_relative_to(recording.folder.resolve()):
            raise InputError(
                f"masks inside {recording.folder} would be taken for frames: give --masks a "
                "folder outside the recording"
            )
        for photo in filter(None, (shot.photo for shot in recording.shots)):
            mask = out / photo.relative_to(recording.folder).with_suffix(".png")
            if mask in photos:  # as with a.jpg beside a.png
                mask = mask.with_name(f"{photo.name}.png")
            if photos.setdefault(mask, photo) != photo:
                raise InputError(
                    f"{photos[mask]} and {photo} would share the mask {mask}: run --masks on "
                    "one recording at a time"
                )
    return {photo: mask for mask, photo in photos.items()}


def write_mask(path: Path, seen: ViewAnalysis) -> None:
    if seen.labels is not None and seen.full_size is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        with one_large_picture:  # two at once take a 12 MP replay over 150 MB
            png = cv2.imencode(".png", labels_at(seen.labels, seen.full_size))[1]
        path.write_bytes(png.tobytes())
