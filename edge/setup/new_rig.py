"""Writes a new rig's config."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from edge.config.devices import PiCamera, Webcam
from edge.config.mqtt import Mqtt
from edge.config.rig import Config
from edge.config.scene import Grid, Plant, Region
from edge.core.errors import EdgeError, InputError
from edge.setup import pots
from edge.setup.template import config_text
from edge.vision.pots import find_pots

SIMULATED_GRID = Grid(rows=3, columns=4, region=(0.06, 0.04, 0.9, 0.9))
SIMULATED_REFERENCES = ("A01", "B03", "C02", "C03")


@dataclass(frozen=True, kw_only=True)
class NewRig:
    name: str
    camera: str
    thermal: str | None
    mqtt: Mqtt | None
    picture: Path | None
    references: Collection[str]


def write_rig(
    path: Path, rig: NewRig, warn: Callable[[str], None]
) -> tuple[list[Plant], Path | None]:
    """Returns the plants, and the picture that names them if there was a photo."""
    if path.exists():
        raise InputError(f"{path} exists already: edit it, or name another file with --config")
    try:
        config = Config(rig=rig.name, camera=Webcam() if rig.camera == "webcam" else PiCamera())
    except ValueError as error:
        raise InputError(str(error)) from None
    pixels, regions, references = None, {}, rig.references
    if rig.camera == "simulated" and not rig.picture:
        regions, references = SIMULATED_GRID.cells(), references or SIMULATED_REFERENCES
    else:
        try:
            pixels = pots.bench_photo(rig.picture, config)
            regions = pots.name_regions(find_pots(pixels))
        except EdgeError as error:
            if rig.picture:
                raise
            warn(f"No pots were looked for, as {error}")
    plants = _plants(regions, references)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        file.write(config_text(rig.name, rig.camera, rig.thermal, rig.mqtt, plants))
    return plants, None if pixels is None else pots.save_named_pots(path, pixels, plants)


def parse_broker(address: str) -> Mqtt:
    parts = re.fullmatch(r"(?:mqtt://)?(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?", address.strip())
    port = int(parts[3]) if parts and parts[3] else None
    try:
        if parts and (port is None or 0 < port < 65536):
            return Mqtt(host=parts[1] or parts[2], port=port)
    except ValueError:
        pass
    raise InputError(
        "--broker takes HOST or HOST:PORT, such as broker.local:1883. "
        "A user name and TLS go in the file afterwards"
    )


def _plants(regions: dict[str, Region], references: Collection[str]) -> list[Plant]:
    if unknown := sorted(set(references) - regions.keys()):
        known = f"the plants are {', '.join(regions)}" if regions else "no plant was found"
        raise InputError(f"--reference names {unknown[0]}, but {known}")
    return [
        Plant(id=name, region=region, reference=name in references)
        for name, region in regions.items()
    ]
