"""Listing the files of a recording that might be frames."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from edge.core.errors import InputError
from edge.recordings.shots import Skipped

MAX_FILES = 1_000_000
MAX_DEPTH = 20

_LITTER = re.compile(
    r"\..*|~\$.*|.*~|thumbs\.db|desktop\.ini|__macosx|@eadir|\$recycle\.bin|lost\+found|icon\r"
    r"|system volume information|.*:zone\.identifier|.*\.(?:aae|xmp|partial)",
    re.IGNORECASE | re.DOTALL,
)
_BESIDE_THE_FRAMES = {"rig.yaml", "labels.csv", "events.csv", "truth"}
_MASK_FOLDER = re.compile(r"masks?|annotations?|labels|ground[-_ ]?truth|gt", re.IGNORECASE)


def walk(folder: Path, skipped: list[Skipped]) -> Iterator[tuple[str, list[str]]]:
    """Each folder's path within the recording, and its files. Linked folders are seen once."""
    waiting, seen, count = [""], set(), 0
    while waiting:
        relative = waiting.pop()
        here = folder / relative
        try:
            status = here.stat()
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            with os.scandir(here) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(here, f"the folder cannot be read: {error.strerror}"))
            continue
        count += len(entries)
        if count > MAX_FILES:
            raise InputError(f"{folder} holds over {MAX_FILES:,} files; give a folder inside it")
        files, folders = [], []
        for entry in entries:
            if _LITTER.fullmatch(entry.name) or entry.name.lower() in _BESIDE_THE_FRAMES:
                continue
            if os.path.isfile(entry):  # noqa: PTH113
                files.append(entry.name)
            elif not os.path.isdir(entry):  # noqa: PTH112
                skipped.append(Skipped(Path(entry), "it is a broken link, or not a plain file"))
            elif _MASK_FOLDER.fullmatch(entry.name):
                skipped.append(Skipped(Path(entry), "it is a folder of masks, not of frames"))
            elif relative.count("/") >= MAX_DEPTH:
                skipped.append(Skipped(Path(entry), f"it is over {MAX_DEPTH} folders deep"))
            else:
                folders.append(f"{relative}/{entry.name}" if relative else entry.name)
        waiting += reversed(folders)
        yield relative, files
