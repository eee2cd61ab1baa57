"""Finds and loads the rig's YAML, and a recording's own rig.yaml."""

from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import asdict, fields, replace

from edge.config.rig import DEFAULT_RIG, Config
from edge.config.scene import MAX_PLANTS, Plant, Scene, check_name
from edge.config.typed_yaml import read_yaml
from edge.core.errors import InputError

SYSTEM_CONFIG = Path("/etc/edge-capture/rig.yaml")
SYSTEM_STATE = "/var/lib/edge-capture"

_PATH_KEYS = ("_dir", "_file", "models", "segmenter")
_NO_SCENE = Scene()

SceneT = TypeVar("SceneT", bound=Scene)
StructT = TypeVar("StructT", bound=Struct)


def find_config(path: Path | None) -> Config:
    """The named config, else the installed one, else the defaults."""
    if path is None and not SYSTEM_CONFIG.exists():
        return Config(rig=DEFAULT_RIG)
    return load_config(path or SYSTEM_CONFIG)


def load_config(path: Path) -> Config:
    config = _resolved(read_yaml(path, Config), path)
    if config.state_dir is None and path.resolve() == SYSTEM_CONFIG:
        return replace(config, state_dir=SYSTEM_STATE)
    return config


def recording_scene(folder: Path, override: Scene = _NO_SCENE) -> Scene:
    """What a recording says of itself, except where `override` says otherwise."""
    path = folder / "rig.yaml"
    own = _NO_SCENE
    if path.is_file():
        rig_keys = set(Config.__struct_fields__) - set(Scene.__struct_fields__)
        own = _resolved(read_yaml(path, Scene, ignored=rig_keys), path)
    given = {name: getattr(override, name) for name in Scene.__struct_fields__}
    return replace(own, **{k: v for k, v in given.items() if v != getattr(_NO_SCENE, k)})


def _resolved(scene: SceneT, path: Path) -> SceneT:
    try:
        scene = replace(scene, plants=_with_grid(scene), grid=None)
        _check_plants(scene)
    except ValueError as error:
        raise InputError(f"{path}: plants: {error}") from None
    return _with_absolute_paths(scene, path.absolute().parent)


def _with_grid(scene: Scene) -> tuple[Plant, ...]:
    if scene.grid is None:
        return scene.plants
    cells = scene.grid.cells()
    listed = {plant.id for plant in scene.plants}
    plants = [replace(plant, region=plant.region or cells.get(plant.id)) for plant in scene.plants]
    for plant in plants:
        if plant.region is None:
            raise ValueError(f"{plant.id} is no cell of the grid (A01 to {max(cells)})")
    plants += [Plant(id=name, region=cell) for name, cell in cells.items() if name not in listed]
    return tuple(sorted(plants, key=lambda plant: plant.id))


def _check_plants(scene: Scene) -> None:
    if len(scene.plants) > MAX_PLANTS:
        raise ValueError(f"one rig may have {MAX_PLANTS} at most: share them among several")
    seen = set()
    for plant in scene.plants:
        check_name(plant.id, "id")
        check_name(plant.view_name, "view")
        if plant.id.casefold() in seen:
            raise ValueError(f"{plant.id} is listed twice: give each plant its own id")
        seen.add(plant.id.casefold())
    for view, plants in scene.views().items():
        if len(plants) > 1 and not all(plant.region for plant in plants):
            raise ValueError(f"several plants share the view {view}: give each a region")
        if len({plant.at for plant in plants}) > 1:
            raise ValueError(f"the plants of the view {view} differ in 'at': give each its 'view'")


def _with_absolute_paths(section: StructT, folder: Path) -> StructT:
    """Paths count from the file's folder, so that the working directory never matters."""
    values: dict[str, Any] = asdict(section)
    for field in fields(section):
        value = values[field.name]
        if isinstance(value, Struct):
            values[field.name] = _with_absolute_paths(value, folder)
        elif isinstance(value, str) and field.name.endswith(_PATH_KEYS) and value != "demo":
            values[field.name] = str(folder / Path(value).expanduser())
    return replace(section, **values)
