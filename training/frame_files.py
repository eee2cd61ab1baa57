"""A look's frames on disk, exactly as the vision code gave them."""

from pathlib import Path
from typing import Any

import numpy as np

from edge.core.frames import PlantFrames, Thermal


def save_frames(path: Path, frames: PlantFrames) -> None:
    arrays: dict[str, Any] = {}
    if frames.photo is not None and frames.photo_mask is not None:
        arrays.update(photo=frames.photo, photo_mask=np.packbits(frames.photo_mask, axis=1))
    if frames.thermal is not None and frames.thermal_mask is not None:
        arrays.update(
            thermal=frames.thermal.values,
            celsius=frames.thermal.celsius,
            thermal_mask=np.packbits(frames.thermal_mask, axis=1),
        )
    np.savez(path, **arrays)


def load_frames(path: Path) -> PlantFrames:
    with np.load(path) as saved:
        arrays = dict(saved)
    for name in {"photo", "thermal"} & arrays.keys():
        bits, width = arrays[f"{name}_mask"], arrays[name].shape[1]
        arrays[f"{name}_mask"] = np.unpackbits(bits, axis=1, count=width).view(bool)
    if "thermal" in arrays:
        arrays["thermal"] = Thermal(arrays["thermal"], bool(arrays.pop("celsius")))
    return PlantFrames(**arrays)
