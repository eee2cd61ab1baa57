"""Copies a rig's state to a folder that can itself serve as a state folder."""

import contextlib
import os
import shutil
from pathlib import Path

from edge.config.rig import Config
from edge.core.errors import InputError
from edge.store.database import DATABASE_NAME, copy_database
from edge.store.state_folder import StateFolder

MARK = "backup-of.txt"


def back_up(config: Config, config_file: Path, folder: Path, *, frames: bool) -> int:
    """Returns how many files were copied besides the database."""
    state = StateFolder(config)
    with contextlib.closing(state.connect_existing()) as db:
        _claim(folder, state.path, config.rig)
        fresh = folder / f"{DATABASE_NAME}.part"
        fresh.unlink(missing_ok=True)
        copy_database(db, fresh)
    os.sync()  # the last backup is replaced only by one that is wholly on the disk
    fresh.replace(folder / DATABASE_NAME)

    copies = {config_file: folder / "config.yaml"} if config_file.exists() else {}
    for name, source in {"models": state.models, "archive": state.archive}.items():
        if frames or name == "models":
            copies |= {path: folder / name / path.relative_to(source) for path in source.rglob("*")}
    copied = 0
    for source, target in copies.items():
        try:
            copied += _refresh(source, target)
        except FileNotFoundError:
            if source.exists():  # otherwise a better look has just replaced it
                raise
    os.sync()
    return copied


def _claim(folder: Path, state: Path, rig: str) -> None:
    if folder.resolve().is_relative_to(state.resolve()):
        raise InputError(f"{folder} is inside the state folder: choose one on another disk")
    folder.mkdir(parents=True, exist_ok=True)
    mark = folder / MARK
    if any(folder.iterdir()) and not (mark.exists() and mark.read_text().strip() == rig):
        raise InputError(f"{folder} holds other files: name a new folder, or {rig}'s last backup")
    mark.write_text(f"{rig}\n")


def _refresh(source: Path, target: Path) -> bool:
    if not source.is_file():  # a folder, or a frame pruned since it was listed
        return False
    ours = source.stat()
    if target.exists():
        theirs = target.stat()
        if theirs.st_size == ours.st_size and theirs.st_mtime >= ours.st_mtime:
            return False
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    return True
