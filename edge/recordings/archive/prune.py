"""Making room in the archive by removing its oldest days."""

import re
import shutil
from datetime import date
from pathlib import Path
from typing import NamedTuple

from edge.core.errors import InputError
from edge.recordings.dates import valid_date
from edge.recordings.labels import LABELS_NAME, read_labels

# A trial's evaluation needs the days before its treatments too, when all plants were alike.
BASELINE_DAYS = 14

_DAY_FOLDER = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_OUR_FILE = re.compile(
    r".+_(\d{6}_(rgb\.jpg|thermal\.png|counts\.png|meta\.json)|looks\.json)(\.\d+\.partial)?"
)


class Pruned(NamedTuple):
    removed: list[date]
    trial_blocks: bool  # whether the disk lacks the space while a trial's days are kept


def prune(
    folder: Path, free_floor_bytes: int, keep_from: date | None = None, today: date | None = None
) -> Pruned:
    """Remove whole days, oldest first, until the disk has `free_floor_bytes` free.

    Kept: today, the newest day, days from `keep_from` on, a trial, and files the rig did not write.
    """
    if not folder.is_dir():
        return Pruned([], trial_blocks=False)
    removed: list[date] = []
    keep_from = min(keep_from or date.max, today or date.today())
    for day, day_folder in _day_folders(folder)[:-1]:
        if day >= keep_from or shutil.disk_usage(folder).free >= free_floor_bytes:
            break
        if day >= _trial_start(folder):
            return Pruned(removed, trial_blocks=True)
        if _remove_our_files(day_folder):
            removed.append(day)
    return Pruned(removed, trial_blocks=False)


def _day_folders(folder: Path) -> list[tuple[date, Path]]:
    days = []
    for path in folder.iterdir():
        match = _DAY_FOLDER.fullmatch(path.name)
        day = valid_date(*map(int, match.groups())) if match else None
        if day and path.is_dir() and not path.is_symlink():
            days.append((day, path))
    return sorted(days)


def _trial_start(folder: Path) -> date:
    """Labels that give no start, or cannot be read, may mean any day."""
    if not (folder / LABELS_NAME).exists():
        return date.max
    try:
        starts = [label.since for label in read_labels(folder).by_plant.values() if label.since]
    except InputError:
        return date.min
    return date.fromordinal(min(starts).toordinal() - BASELINE_DAYS) if starts else date.min


def _remove_our_files(day_folder: Path) -> bool:
    ours = [path for path in day_folder.iterdir() if _OUR_FILE.fullmatch(path.name)]
    for path in ours:
        path.unlink()
    if not any(day_folder.iterdir()):
        day_folder.rmdir()
    return bool(ours)
