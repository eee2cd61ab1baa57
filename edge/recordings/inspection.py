"""How one file is read, for `edge-rig inspect`."""

from pathlib import Path

import numpy as np

from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.recordings.formats.photos import read_photo
from edge.recordings.formats.temperatures import read_thermal
from edge.recordings.scan import scan


def inspect_file(path: Path, scene: Scene) -> dict[str, object]:
    """The file goes the way of any recording, as a recording of one."""
    recording = scan(path, scene)
    try:
        if not recording.shots:
            raise InputError(recording.skipped[0].reason if recording.skipped else "it is no frame")
        shot = recording.shots[0]
        facts = _thermal(path, scene.thermal_unit) if shot.thermal else _photo(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return facts | {"plant": shot.view, "taken": shot.taken.isoformat(), "dated_by": shot.dated_by}


def _photo(path: Path) -> dict[str, object]:
    width, height = read_photo(path, long_side=1).full_size
    return {"kind": "photo", "width": width, "height": height}


def _thermal(path: Path, unit_text: str | None) -> dict[str, object]:
    thermal, unit, photo = read_thermal(path, unit_text)
    height, width = thermal.values.shape
    facts: dict[str, object] = {"kind": "thermal", "width": width, "height": height}
    for name, statistic in (("min", np.min), ("mean", np.mean), ("max", np.max)):
        value = round(float(statistic(thermal.values.astype(np.float64))), 2)
        facts[f"{name}_c"] = value if thermal.celsius else None
        if not thermal.celsius:
            facts[f"{name}_counts"] = value
    photo_width, photo_height = photo.full_size if photo else (None, None)
    return facts | {"unit": unit.name, "photo_width": photo_width, "photo_height": photo_height}
