"""watered.csv: the rig's record of `watered` commands, so that a replay knows of them.

It is a file of its own because events.csv is the grower's, in any layout and maybe open to edit.
"""

import csv
import io
from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from edge.core.watering import CommandedWatering
from edge.recordings.files import write_atomically
from edge.recordings.spreadsheet import read_rows

WATERED_NAME = "watered.csv"
_COLUMNS = ("plant", "at", "after_verdict_of")
_HELP = "The rig writes this file; log your own waterings in events.csv."


def append_watered(path: Path, waterings: Iterable[CommandedWatering]) -> None:
    so_far = path.read_bytes().rstrip() if path.exists() else b""
    rows = io.StringIO()
    csv.writer(rows, lineterminator="\n").writerows(waterings)
    write_atomically(
        path, (so_far or ",".join(_COLUMNS).encode()) + f"\n{rows.getvalue()}".encode()
    )


def read_watered(path: Path) -> list[CommandedWatering]:
    if not path.exists():
        return []
    found = []
    for row in read_rows(path, dict.fromkeys(_COLUMNS, ()), _HELP):
        plant, at, answers = (row.cells.get(column, "") for column in _COLUMNS)
        try:
            when = datetime.fromisoformat(at).replace(tzinfo=None)
            found.append(
                CommandedWatering(plant, when, date.fromisoformat(answers) if answers else None)
            )
        except ValueError:
            raise row.error(f"its dates cannot be read. {_HELP}") from None
    return found
