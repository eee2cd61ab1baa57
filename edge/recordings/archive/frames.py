"""Writing the rig's own recording, so that it can be replayed and trained on."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import yaml

from edge.config.scene import Scene, check_name
from edge.core.frames import Air, Thermal
from edge.recordings.archive import sidecar
from edge.recordings.files import write_atomically
from edge.recordings.formats.thermal_png import encode_thermal, quantised
from edge.recordings.formats.units import CENTI_CELSIUS, COUNTS, to_thermal

_HEADING = "# What these frames show. Written by edge-capture; recording format 1.\n"
_PHOTO, _DEGREES, _COUNTS = "_rgb.jpg", "_thermal.png", "_counts.png"


def write_shot(
    folder: Path,
    view: str,
    taken: datetime,
    jpeg: bytes | None,
    thermal: Thermal | None,
    air: Air | None = None,
    settings: dict[str, Any] | None = None,
    look: sidecar.LookContext | None = None,
) -> None:
    check_name(view)
    files = {}
    if thermal is not None:
        # Other tools take _thermal.png for degrees, so counts have a name of their own.
        files[_DEGREES if thermal.celsius else _COUNTS] = encode_thermal(thermal)
    if jpeg is not None:
        files[_PHOTO] = jpeg
    if air or settings or look:
        about = sidecar.Sidecar(
            sidecar.VERSION, air, settings or {}, tuple(files), look or sidecar.LookContext()
        )
        files = {sidecar.SIDECAR_ENDING: msgspec.json.encode(about)} | files
    for ending, content in files.items():
        write_atomically(_path(folder, view, taken, ending), content)


def as_archived(thermal: Thermal) -> Thermal:
    """The frame as it will read back. One with gaps stays as it is, to be refused."""
    if not np.isfinite(thermal.values).all():
        return thermal
    unit = CENTI_CELSIUS if thermal.celsius else COUNTS
    return to_thermal(quantised(thermal), unit)


class ArchivedShot:
    """What the archive holds of one look, which may be nothing or, after a power cut, a part."""

    def __init__(self, folder: Path, view: str, taken: datetime) -> None:
        frames = {end: _path(folder, view, taken, end) for end in (_PHOTO, _DEGREES, _COUNTS)}
        self._frames = {ending: path for ending, path in frames.items() if path.exists()}
        self._sidecar = _path(folder, view, taken, sidecar.SIDECAR_ENDING)
        about = sidecar.read_sidecar(self._sidecar) or sidecar.Sidecar(sidecar.VERSION)
        self.is_whole = bool(self._frames) and self._frames.keys() >= set(about.frames)
        self.is_scheduled = about.look.scheduled

    def remove(self) -> None:
        """The sidecar goes last, as it alone shows that the rest may go."""
        for path in (*self._frames.values(), self._sidecar):
            path.unlink(missing_ok=True)


def _path(folder: Path, view: str, taken: datetime, ending: str) -> Path:
    return folder / f"{taken:%Y-%m-%d}" / f"{view}_{taken:%H%M%S}{ending}"


def describe(folder: Path, scene: Scene) -> None:
    """Write the recording's rig.yaml. A whole config may be given; only its scene is kept."""
    # The archive has its own names and units, and the plants already hold the grid's cells.
    shown = Scene(plants=scene.plants, surfaces=scene.surfaces, alignment=scene.alignment)
    plain = msgspec.json.decode(msgspec.json.encode(shown))
    text = yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path, content = folder / "rig.yaml", (_HEADING + text).encode()
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)
