"""Takes a recording's frames into the pipeline. Safe to repeat."""

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from msgspec.json import encode

from edge import __version__
from edge.config.roster import Roster
from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.pipeline.archived_looks import MeasuredDay
from edge.pipeline.mask_files import write_mask
from edge.pipeline.pipeline import Pipeline, Prepared
from edge.pipeline.replay import observe_recording
from edge.recordings.archive.measured_looks import read_looks
from edge.recordings.files import printable
from edge.recordings.shots import Recording, Shot
from edge.store import evidence, key_value
from edge.store.database import transaction
from edge.vision.agreement import LearnedAlignment
from edge.vision.observe import ViewAnalysis


def ingest_recording(
    pipeline: Pipeline, recording: Recording, masks: Mapping[Path, Path], step: Callable[[], None]
) -> None:
    """Store every day that is new or has changed. `masks` says where each photo's mask goes."""
    db, folder = pipeline.db, _folder_key(recording)
    roster = Roster(recording.scene)
    days: dict[date, list[Shot]] = {}
    with transaction(db):
        evidence.forget_unread(db, folder)
        for skipped in recording.skipped:
            evidence.note_skipped(db, folder, _name(recording, skipped.path), None, skipped.reason)
        for shot in recording.shots:
            if roster.plants_in(shot.view):
                days.setdefault(shot.taken.date(), []).append(shot)
                continue
            for path in shot.files:
                reason = f"{shot.view} is not among the config's plants"
                evidence.note_skipped(db, folder, _name(recording, path), None, reason)

    look_files = _look_files(pipeline, recording)
    settings = _settings(pipeline, recording)
    fingerprints = {
        day: _fingerprint(settings, days.get(day, []), look_files.get(day, []))
        for day in sorted({*days, *look_files})
    }
    due = [
        day
        for day, fingerprint in fingerprints.items()
        if masks or not evidence.is_ingested(db, folder, day, fingerprint)
    ]
    shots = [shot for day in due for shot in days.get(day, [])]
    for _ in range(len(recording.shots) - len(shots)):
        step()

    def work(shot: Shot, seen: ViewAnalysis) -> list[Prepared]:
        if shot.photo and shot.photo in masks:
            write_mask(masks[shot.photo], seen)
        return [pipeline.prepare(sighting) for sighting in seen.sightings]

    note = key_value.folder_alignment(folder)
    learned = (note.get(db) if len(due) < len(fingerprints) else None) or LearnedAlignment()

    def remember(latest: LearnedAlignment) -> None:
        nonlocal learned
        learned = latest

    observed = observe_recording(
        dataclasses.replace(recording, shots=shots), work, learned, remember
    )
    with contextlib.closing(observed):
        for day in due:
            measured = MeasuredDay(pipeline, roster, map(read_looks, look_files.get(day, [])))
            for shot, prepared in islice(observed, len(days.get(day, []))):
                with transaction(db):
                    measured.keep_until(shot.taken)
                    if not measured.holds(shot):
                        kept = measured.pipeline.keep(shot.view, prepared)
                        for path, why in _rejections(shot, kept).items():
                            evidence.note_skipped(db, folder, _name(recording, path), day, why)
                del prepared  # with its photo, before the next is waited for
                step()
            with transaction(db):
                measured.keep_until(datetime.max)
                evidence.mark_ingested(db, folder, day, fingerprints[day])
                note.put(db, learned)


def _look_files(pipeline: Pipeline, recording: Recording) -> dict[date, list[Path]]:
    """The sound ones, by day. Each is read again in its turn, as a season's would fill memory."""
    days: dict[date, list[Path]] = {}
    with transaction(pipeline.db):
        for path in recording.look_files:
            try:
                days.setdefault(read_looks(path).day, []).append(path)
            except InputError as error:
                name = _name(recording, path)
                evidence.note_skipped(pipeline.db, _folder_key(recording), name, None, str(error))
    return days


def _rejections(shot: Shot, kept: Sequence[Observation]) -> dict[Path, str | None]:
    """For each file, why none of its plants got evidence from it, or None."""
    reasons: dict[Path, str | None] = {}
    for path, problems in (
        (shot.thermal, [seen.thermal_problem for seen in kept]),
        (shot.photo, [seen.photo_problem for seen in kept]),
    ):
        if path:  # one file may hold both frames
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
