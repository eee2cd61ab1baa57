"""Reading a shot's files. A bad file costs only its own frame."""

from edge.errors import InputError
from edge.frames import Capture
from edge.recordings.photos import read_photo
from edge.recordings.shots import Shot
from edge.recordings.sidecar import read_sidecar
from edge.recordings.temperatures import read_thermal
from edge.scene import Scene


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
    air = sidecar.air if sidecar else None
    return Capture(shot.view, shot.taken, photo, thermal, air, photo_problem, thermal_problem)
