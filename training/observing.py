"""Puts a recording through the Pi's own vision code once, and keeps the result on disk."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec

from edge import __version__
from edge.config.roster import Roster
from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.core.terminal import note, progress
from edge.pipeline.archived_looks import ArchivedLooks
from edge.pipeline.repeated_frames import drop_repeated_frames
from edge.pipeline.replay import map_in_threads, observe_recording
from edge.recordings.archive.measured_looks import read_looks
from edge.recordings.files import write_atomically
from edge.recordings.shots import Recording, Shot
from edge.store.database import connect
from edge.vision.observe import PlantLook
from training.frame_files import save_frames

CACHE_FORMAT = 2  # raise it when the same files would give other looks

_Index = list[tuple[int, Observation, str]]  # the shot's number, and the name of its frames' file


def observe_cached(recording: Recording, cache: Path) -> list[tuple[Shot, Observation, Path]]:
    """Every look in the recording, less any repeated frame, with the file that holds its frames."""
    folder = cache / f"frames-{_fingerprint(recording)}"
    index = folder / "index.json"
    if index.exists():
        note(f"{recording.folder}: using the frames that were observed before")
    else:
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(index, msgspec.json.encode(_observe(recording, folder)))
    rows = msgspec.json.decode(index.read_bytes(), type=_Index)
    return [(recording.shots[number], seen, folder / name) for number, seen, name in rows]


def _observe(recording: Recording, folder: Path) -> _Index:
    numbers = {shot: number for number, shot in enumerate(recording.shots)}

    def save(checked: tuple[Shot, list[PlantLook]]) -> _Index:
        (shot, looks), rows = checked, []
        for place, look in enumerate(looks):
            name = f"{numbers[shot]}-{place}.npz"
            save_frames(folder / name, look.frames)
            rows.append((numbers[shot], look.observation, name))
        return rows

    index = []
    with progress(f"Observing {recording.folder}", len(recording.shots)) as step:
        for rows in map_in_threads(recording, save, _checked(recording)):
            index += rows
            step()
    return index


def _checked(recording: Recording) -> Iterator[tuple[Shot, list[PlantLook]]]:
    """The rig's own check for repeats. The frame that is repeated may be an archived look's."""
    files = []
    for path in recording.look_files:
        with contextlib.suppress(InputError):  # a replay passes over a damaged one too
            files.append(read_looks(path))
    with contextlib.closing(connect(None)) as db:
        archived = ArchivedLooks(db, Roster(recording.scene), files)
        for shot, looks in observe_recording(recording, lambda _, seen: seen.looks):
            archived.take_until(shot.taken)
            yield shot, drop_repeated_frames(db, shot.view, looks)


def _fingerprint(recording: Recording) -> str:
    """Changes with any file, with how they are read, and with this software's version."""
    files = [
        (shot.view, shot.taken, path.name, path.stat().st_size, path.stat().st_mtime_ns)
        for shot in recording.shots
        for path in shot.files
    ]
    archived = [(path.name, path.stat().st_mtime_ns) for path in recording.look_files]
    facts = msgspec.json.encode((__version__, CACHE_FORMAT, recording.scene, files, archived))
    return hashlib.sha256(facts).hexdigest()[:16]
