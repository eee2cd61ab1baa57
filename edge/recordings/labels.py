"""labels.csv: the class of each plant, or of each file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from edge.core.errors import InputError
from edge.core.verdict import LEVELS
from edge.recordings.shots import Shot
from edge.recordings.spreadsheet import Row, empty_cell, read_rows

LABELS_NAME = "labels.csv"
_KNOWN_ORDERS = (("A", "B", "C", "D"), LEVELS)
_COLUMNS = {
    "plant": ("plant_id", "pot"),
    "file": ("filename", "file_name"),
    "label": (),
    "from": (),
    "group": (),
}
_HEADER_HELP = "It needs the columns plant,label[,from] or file,label[,group]."


@dataclass(frozen=True)
class Label:
    name: str
    since: date | None = None  # the day the treatment began
    group: str | None = None  # one group never lies on both sides of a split

    def treated_on(self, day: date) -> bool:
        return self.since is None or day >= self.since


@dataclass(frozen=True)
class Labels:
    """One of the two mappings is empty."""

    folder: Path
    by_plant: dict[str, Label]
    by_file: dict[str, Label]  # by path within the recording, or by bare file name

    @property
    def names(self) -> set[str]:
        return {label.name for label in (*self.by_plant.values(), *self.by_file.values())}

    def keys_for(self, path: Path) -> tuple[str, ...]:
        """The ways in which a row may name this file."""
        return path.relative_to(self.folder).as_posix(), path.name, path.stem

    def of(self, plant: str, shot: Shot) -> Label | None:
        for path in shot.files if self.by_file else ():
            for key in self.keys_for(path):
                if key in self.by_file:
                    return self.by_file[key]
        return self.by_plant.get(plant)


def read_labels(folder: Path) -> Labels:
    """Read the labels.csv of a recording."""
    path = folder / LABELS_NAME
    if not path.exists():
        raise InputError(f"{folder} has no {LABELS_NAME}. {_HEADER_HELP}")
    rows = read_rows(path, _COLUMNS, _HEADER_HELP)
    if not rows:
        raise InputError(f"{path} has no rows under its header")
    key = "file" if "file" in rows[0].cells else "plant"
    if not {key, "label"} <= rows[0].cells.keys():
        raise InputError(f"{path} lacks a column. {_HEADER_HELP}")
    labels: dict[str, Label] = {}
    spellings = {name.casefold(): name for order in _KNOWN_ORDERS for name in order}
    for row in rows:
        since = row.read_date("from")[0] if row.cells.get("from") else None
        subject, name = _required(row, key), _required(row, "label")
        if key == "file":
            subject = subject.replace("\\", "/").removeprefix("./")
        name = spellings.setdefault(name.casefold(), name)
        # A file's plant keeps it on one side of a split, as a group does.
        group = row.cells.get("group") or (row.cells.get("plant") if key == "file" else None)
        label = Label(name, since, group or None)
        if labels.setdefault(subject, label) != label:
            raise row.error(f"{subject!r} already has a different row above; keep one")
    return Labels(folder, {}, labels) if key == "file" else Labels(folder, labels, {})


def _required(row: Row, column: str) -> str:
    if not row.cells[column]:
        raise row.error(empty_cell(column))
    return row.cells[column]


def class_order(names: Iterable[str], given: Sequence[str] | None = None) -> list[str]:
    """The classes from least to most stressed. `given` is the user's --classes."""
    found = sorted(set(names))
    if len(found) < 2:
        raise InputError(f"training needs two classes or more, and the labels have {len(found)}")
    if given:
        spellings = {name.casefold(): name for name in found}
        order = [spellings.get(name.strip().casefold(), name) for name in given]
        if sorted(order) != found:
            raise InputError(f"--classes must name each label once: {', '.join(found)}")
        return order
    for known in _KNOWN_ORDERS:
        if set(found) <= set(known):
            return [name for name in known if name in found]
    raise InputError(
        f"the order of the classes is not known: give --classes with {', '.join(found[:20])}, "
        "least stressed first"
    )
