"""Puts a recording through the Pi's own vision code once, and keeps the result on disk."""

import hashlib
from pathlib import Path

import msgspec

from edge import __version__
from edge.core.observation import Observation
from edge.core.terminal import note, progress
from edge.pipeline.replay import observe_recording
from edge.recordings.files import write_atomically
from edge.recordings.shots import Recording, Shot
from edge.vision.observe import ViewAnalysis
from training.frame_files import save_frames

_Index = list[tuple[int, Observation, str]]  # the shot's number, and the name of its frames' file


def observe_cached(recording: Recording, cache: Path) -> list[tuple[Shot, Observation, Path]]:
    """Every sighting in the recording, with the file that holds its frames."""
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

    def keep(shot: Shot, seen: ViewAnalysis) -> _Index:
        rows = []
        for place, sighting in enumerate(seen.sightings):
            name = f"{numbers[shot]}-{place}.npz"
            save_frames(folder / name, sighting.frames)
            rows.append((numbers[shot], sighting.observation, name))
        return rows

    index = []
    with progress(f"Observing {recording.folder}", len(recording.shots)) as step:
        for _, rows in observe_recording(recording, keep):
            index += rows
            step()
    return index


def _fingerprint(recording: Recording) -> str:
    """Changes with any frame file, with how they are read, and with this software's version."""
    files = [
        (shot.view, shot.taken, path.name, path.stat().st_size, path.stat().st_mtime_ns)
        for shot in recording.shots
        for path in shot.files
    ]
    facts = msgspec.json.encode((__version__, recording.scene, files))
    return hashlib.sha256(facts).hexdigest()[:16]
