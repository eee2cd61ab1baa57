"""Reading a shot's files. A bad file costs only its own frame."""

from edge.config.scene import Alignment, Scene
from edge.core.errors import InputError
from edge.core.frames import Capture
from edge.recordings.archive.sidecar import LookContext, read_sidecar
from edge.recordings.formats.photos import read_photo
from edge.recordings.formats.temperatures import read_thermal
from edge.recordings.shots import Shot


def load_shot(shot: Shot, scene: Scene, long_side: int) -> Capture:
    photo = thermal = photo_problem = thermal_problem = None
    if shot.thermal:
        try:
            thermal, _, photo = read_thermal(shot.thermal, scene.thermal_unit, long_side)
        except InputError as error:
            thermal_problem = f"the thermal file cannot be used: {error}"
    if shot.photo and shot.photo_name != shot.thermal_name:
        try:
            photo = read_photo(shot.photo, long_side)
        except InputError as error:
            photo_problem = f"the photo cannot be used: {error}"
    sidecar = read_sidecar(shot.sidecar) if shot.sidecar else None
    air, look = (sidecar.air, sidecar.look) if sidecar else (None, LookContext())
    photo_problem = photo_problem if shot.photo else look.photo_problem
    thermal_problem = thermal_problem if shot.thermal else look.thermal_problem
    return Capture(shot.view, shot.taken, photo, thermal, air, photo_problem, thermal_problem)


def recorded_prior(shot: Shot) -> Alignment | None:
    """The alignment that the rig had learned when it took the shot."""
    sidecar = read_sidecar(shot.sidecar) if shot.sidecar else None
    return sidecar.look.prior if sidecar else None
