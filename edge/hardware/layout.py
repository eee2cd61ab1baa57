"""Whether the config says enough to tell which plants are under the cameras."""

from edge.config.devices import Grbl, RealCamera, SimulatedCamera
from edge.config.rig import Config
from edge.core.errors import InputError


def check_cameras(config: Config) -> None:
    if not (config.camera or config.thermal):
        raise InputError(
            "there are no cameras to use: give --config with a file from `edge-rig init`, or add "
            "`camera: {type: picamera2}` to yours. With no hardware, give edge-capture a folder of "
            "frames, or try: edge-capture --dry-run --demo"
        )


def check_devices(config: Config) -> None:
    """For commands that use the cameras. A config that fails here can still read folders."""
    check_cameras(config)
    cameras = [camera for camera in (config.camera, config.thermal) if camera]
    views = config.views()
    if not views:
        raise InputError(
            "the config lists no plants: add `plants` or `grid`, or let `edge-rig init` find the "
            "pots in a picture"
        )
    if any(isinstance(camera, RealCamera) for camera in cameras):
        _check_real_cameras(config)
    if config.gantry:
        _check_stations(config)
    for camera in cameras:
        if isinstance(camera, SimulatedCamera):
            unknown = set(camera.thirsty or ()) - {plant.id for plant in config.plants}
            if unknown:
                raise InputError(f"`thirsty` names {min(unknown)}, which is not among the plants")


def _check_real_cameras(config: Config) -> None:
    views = list(config.views())
    if len(views) > 1 and not isinstance(config.gantry, Grbl):
        raise InputError(
            f"{views[0]} and {views[1]} are separate views, but no real gantry moves the cameras "
            "between them: give each plant a `region` of one picture, or add `gantry` and give "
            "each plant `at: [x, y]`"
        )


def _check_stations(config: Config) -> None:
    view_at: dict[tuple[float, float], str] = {}
    for view, plants in config.views().items():
        if (station := plants[0].at) is None:
            raise InputError(
                f"plant {plants[0].id} has no station: with a gantry each plant needs `at: [x, y]`"
            )
        if view_at.setdefault(station, view) != view:
            raise InputError(
                f"{view_at[station]} and {view} have the same `at`: correct one, or give their "
                "plants one `view` and a `region` each"
            )
