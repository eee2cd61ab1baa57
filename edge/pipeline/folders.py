"""Takes a recording's frames into the pipeline. Safe to repeat."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from msgspec.json import encode

from edge import __version__
from edge.config.roster import Roster
from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.pipeline.archived_looks import ArchivedLooks
from edge.pipeline.mask_files import write_mask
from edge.pipeline.pipeline import Pipeline
from edge.pipeline.repeated_frames import drop_repeated_frames
from edge.pipeline.replay import map_in_threads, observe_recording
from edge.recordings.archive.measured_looks import read_looks
from edge.recordings.files import printable
from edge.recordings.shots import Recording, Shot
from edge.store import ingested, key_value
from edge.store.database import transaction
from edge.store.evidence import Evidence
from edge.vision.agreement import LearnedAlignment
from edge.vision.observe import PlantLook, ViewAnalysis

_Checked = tuple[Shot, list[Evidence], list[PlantLook]]  # with the archived looks that precede it


def ingest_recording(
    pipeline: Pipeline, recording: Recording, masks: Mapping[Path, Path], step: Callable[[], None]
) -> list[date]:
    """Store every day that is new or has changed. Returns all the recording's days.

    `masks` says where each photo's mask goes.
    """
    db, folder = pipeline.db, _folder_key(recording)
    roster = Roster(recording.scene)
    days: dict[date, list[Shot]] = {}
    with transaction(db):
        ingested.forget_unread(db, folder)
        for skipped in recording.skipped:
            ingested.set_skipped(db, folder, _name(recording, skipped.path), None, skipped.reason)
        for shot in recording.shots:
            if roster.plants_in(shot.view):
                days.setdefault(shot.taken.date(), []).append(shot)
                continue
            for path in shot.files:
                reason = f"{shot.view} is not among the config's plants"
                ingested.set_skipped(db, folder, _name(recording, path), None, reason)

    look_files = _look_files(pipeline, recording)
    settings = _settings(pipeline, recording)
    fingerprints = {
        day: _fingerprint(settings, days.get(day, []), look_files.get(day, []))
        for day in sorted({*days, *look_files})
    }
    due = [
        day
        for day, fingerprint in fingerprints.items()
        if masks or not ingested.is_current(db, folder, day, fingerprint)
    ]
    shots = [shot for day in due for shot in days.get(day, [])]
    for _ in range(len(recording.shots) - len(shots)):
        step()

    def looks_in(shot: Shot, seen: ViewAnalysis) -> list[PlantLook]:
        if shot.photo and shot.photo in masks:
            write_mask(masks[shot.photo], seen)
        return seen.looks

    key = key_value.folder_alignment(folder)
    learned = (key.get(db) if len(due) < len(fingerprints) else None) or LearnedAlignment()

    def remember(latest: LearnedAlignment) -> None:
        nonlocal learned
        learned = latest

    observed = observe_recording(
        dataclasses.replace(recording, shots=shots), looks_in, learned, remember
    )
    with contextlib.closing(observed):
        for day in due:
            archived = ArchivedLooks(db, roster, map(read_looks, look_files.get(day, [])))
            own = islice(observed, len(days.get(day, [])))
            _ingest_shots(pipeline, recording, own, archived, step)
            with transaction(db):
                pipeline.store(archived.take_until(datetime.max), archived.window)
                ingested.mark(db, folder, day, fingerprints[day])
                key.put(db, learned)
    return list(fingerprints)


def _ingest_shots(
    pipeline: Pipeline,
    recording: Recording,
    observed: Iterable[tuple[Shot, list[PlantLook]]],
    archived: ArchivedLooks,
    step: Callable[[], None],
) -> None:
    """Check each shot for repeats in order, encode it on a worker thread, and store it in order."""
    db, folder = pipeline.db, _folder_key(recording)

    def checked() -> Iterator[_Checked]:
        for shot, looks in observed:
            with transaction(db):
                earlier = archived.take_until(shot.taken)
                looks = [] if archived.holds(shot) else drop_repeated_frames(db, shot.view, looks)
            yield shot, earlier, looks

    def encode(item: _Checked) -> tuple[Shot, list[Evidence], list[Evidence]]:
        shot, earlier, looks = item
        return shot, earlier, [pipeline.encode(look) for look in looks]

    with contextlib.closing(map_in_threads(recording, encode, checked())) as encoded:
        for shot, earlier, own in encoded:
            with transaction(db):
                pipeline.store([*earlier, *own], archived.window)
                for path, why in _rejections(shot, [each.observation for each in own]).items():
                    ingested.set_skipped(db, folder, _name(recording, path), shot.taken.date(), why)
            step()


def _look_files(pipeline: Pipeline, recording: Recording) -> dict[date, list[Path]]:
    """The readable ones, by day. Each is read again in its turn, to keep memory flat."""
    days: dict[date, list[Path]] = {}
    with transaction(pipeline.db):
        for path in recording.look_files:
            try:
                days.setdefault(read_looks(path).day, []).append(path)
            except InputError as error:
                name = _name(recording, path)
                ingested.set_skipped(pipeline.db, _folder_key(recording), name, None, str(error))
    return days


def _rejections(shot: Shot, kept: Sequence[Observation]) -> dict[Path, str | None]:
    """For each file, why none of its plants got evidence from it, or None."""
    reasons: dict[Path, str | None] = {}
    for path, problems in (
        (shot.thermal, [seen.thermal_problem for seen in kept]),
        (shot.photo, [seen.photo_problem for seen in kept]),
    ):
        if path and problems:  # one file may hold both frames
            reasons[path] = problems[0] if all(problems) else reasons.get(path)
    return reasons


def _settings(pipeline: Pipeline, recording: Recording) -> bytes:
    """Everything but the files that could change a day's results."""
    bundle = pipeline.bundle.id if pipeline.bundle else None
    parts = __version__, bundle, sorted(pipeline.references)
    return encode((parts, pipeline.config, recording.scene))


def _fingerprint(settings: bytes, shots: Sequence[Shot], look_files: Sequence[Path]) -> str:
    digest = hashlib.sha256(settings)
    for path in (*(path for shot in shots for path in shot.files), *look_files):
        stat = path.stat()
        digest.update(ascii((path.name, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()


def _folder_key(recording: Recording) -> str:
    return printable(recording.folder.resolve())


def _name(recording: Recording, path: Path) -> str:
    return printable(path.relative_to(recording.folder))
