"""Takes a recording's frames into the pipeline. Safe to repeat."""

import dataclasses
import hashlib
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from pathlib import Path

from msgspec.json import encode

from edge import __version__
from edge.mask_files import write_mask
from edge.observation import Observation
from edge.pipeline import Pipeline, Prepared
from edge.recordings.files import printable
from edge.recordings.shots import Recording, Shot
from edge.replay import observe_recording
from edge.roster import Roster
from edge.store import evidence
from edge.store.database import transaction
from edge.vision.observe import Seen


def take_in(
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

    settings = _settings(pipeline, recording)
    fingerprints = {day: _fingerprint(settings, shots) for day, shots in days.items()}
    due = [
        shot
        for day, shots in days.items()
        if masks or not evidence.is_taken_in(db, folder, day, fingerprints[day])
        for shot in shots
    ]
    for _ in range(len(recording.shots) - len(due)):
        step()

    def work(shot: Shot, seen: Seen) -> list[Prepared]:
        if shot.photo and shot.photo in masks:
            write_mask(masks[shot.photo], seen)
        return [pipeline.prepare(sighting) for sighting in seen.sightings]

    for shot, prepared in observe_recording(dataclasses.replace(recording, shots=due), work):
        day = shot.taken.date()
        with transaction(db):
            kept = pipeline.keep(shot.view, prepared)
            for path, why in _rejections(shot, kept).items():
                evidence.note_skipped(db, folder, _name(recording, path), day, why)
            if shot is days[day][-1]:
                evidence.mark_taken_in(db, folder, day, fingerprints[day])
        del prepared  # with its photo, before the next is waited for
        step()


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


def _fingerprint(settings: bytes, shots: Sequence[Shot]) -> str:
    digest = hashlib.sha256(settings)
    for path in (path for shot in shots for path in shot.files):
        stat = path.stat()
        digest.update(ascii((path.name, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()


def _folder_key(recording: Recording) -> str:
    return printable(recording.folder.resolve())


def _name(recording: Recording, path: Path) -> str:
    return printable(path.relative_to(recording.folder))
