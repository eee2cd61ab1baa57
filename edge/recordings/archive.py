"""Writing the rig's own recording, so that it can be replayed and trained on."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import yaml

from edge.frames import Air, Thermal
from edge.recordings import sidecar
from edge.recordings.files import write_atomically
from edge.recordings.thermal_png import encode_thermal
from edge.scene import Scene, check_name

_HEADING = "# What these frames show. Written by edge-capture; recording format 1.\n"


def write_shot(
    folder: Path,
    view: str,
    taken: datetime,
    jpeg: bytes | None,
    thermal: Thermal | None,
    air: Air | None = None,
    settings: dict[str, Any] | None = None,
) -> None:
    check_name(view)
    files = {}
    if air or settings:
        files[sidecar.SIDECAR_ENDING] = msgspec.json.encode(
            sidecar.Sidecar(sidecar.VERSION, air, settings or {})
        )
    if thermal is not None:
        # Other tools take _thermal.png for degrees, so counts have a name of their own.
        files["_thermal.png" if thermal.celsius else "_counts.png"] = encode_thermal(thermal)
    if jpeg is not None:
        files["_rgb.jpg"] = jpeg
    for ending, content in files.items():
        write_atomically(folder / f"{taken:%Y-%m-%d}" / f"{view}_{taken:%H%M%S}{ending}", content)


def describe(folder: Path, scene: Scene) -> None:
    """Write the recording's rig.yaml. A whole config may be given; only its scene is kept."""
    # The archive has its own names and units, and the plants already hold the grid's cells.
    shown = Scene(plants=scene.plants, surfaces=scene.surfaces, alignment=scene.alignment)
    plain = msgspec.json.decode(msgspec.json.encode(shown))
    text = yaml.safe_dump(plain, sort_keys=False, default_flow_style=None, allow_unicode=True)
    path, content = folder / "rig.yaml", (_HEADING + text).encode()
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)
