"""Finding the shots in a folder, from names and headers. No pixel is decoded."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from edge.config.scene import BENCH_VIEW, Scene
from edge.core.errors import InputError
from edge.recordings.archive.measured_looks import LOOKS_ENDING
from edge.recordings.archive.sidecar import SIDECAR_ENDING, sidecar_of
from edge.recordings.dates import NOON, Order, infer_order
from edge.recordings.files import unreadable
from edge.recordings.formats import kinds
from edge.recordings.formats.units import parse_unit
from edge.recordings.names import OUR_NAME, Name, read_name
from edge.recordings.pairing import Frame, make_shots
from edge.recordings.pattern import Pattern
from edge.recordings.shots import DatedBy, Recording, Shot, Skipped
from edge.recordings.walk import walk

Listing = Iterable[tuple[str, list[str]]]  # each folder, and its files

_OUR_ENDINGS: dict[str, kinds.Kind] = {
    "_rgb.jpg": "photo",
    "_thermal.png": "thermal",
    "_counts.png": "thermal",
}


def scan(folder: Path, scene: Scene) -> Recording:
    """`folder` may also be a single file. A bad pattern or unit is refused before any work."""
    pattern = Pattern(scene.pattern) if scene.pattern else None
    if scene.thermal_unit:
        parse_unit(scene.thermal_unit)
    skipped: list[Skipped] = []
    listing: Listing
    if folder.is_file():
        folder, listing = folder.parent, [("", [folder.name])]
    elif folder.is_dir():
        listing = walk(folder, skipped)
    else:
        raise InputError(f"{folder}: there is no such folder")

    views = scene.views()
    look_files: list[Path] = []
    frames = _frames(folder, listing, views, pattern, skipped, look_files)
    shots = make_shots(folder, frames, BENCH_VIEW if list(views) == [BENCH_VIEW] else None)
    skipped.sort(key=lambda item: item.path)
    return Recording(folder, scene, shots, skipped, _notes(shots, pattern), look_files)


def _frames(
    folder: Path,
    listing: Listing,
    views: Container[str],
    pattern: Pattern | None,
    skipped: list[Skipped],
    look_files: list[Path],
) -> Iterator[Frame]:
    """One at a time, so that a season's names are never all in memory."""
    root, dates = folder.resolve().name, set()
    ambiguous: list[tuple[str, Name, bool]] = []  # until other dates have shown which is the month
    for inner, files in listing:
        here, beside = folder / inner, set(files)
        for file in files:
            if file.endswith(SIDECAR_ENDING):
                continue
            if file.endswith(LOOKS_ENDING):
                look_files.append(here / file)
                continue
            path, relative = here / file, f"{inner}/{file}" if inner else file
            with _skipping_errors(path, skipped):
                stem = path.stem
                _check_is_frame(stem, beside)
                name = read_name(root, inner, stem, views)
                if pattern:
                    name = _by_pattern(pattern, path, f"{root}/{relative}", name)
                has_sidecar = sidecar_of(file) in beside and bool(OUR_NAME.fullmatch(stem))
                dates.add(name.day)
                if name.day and not name.day.day(None):
                    ambiguous.append((relative, name, has_sidecar))
                else:
                    yield _frame(path, relative, name, has_sidecar, None)
    order = infer_order(filter(None, dates))
    for relative, name, has_sidecar in ambiguous:
        with _skipping_errors(folder / relative, skipped):
            yield _frame(folder / relative, relative, name, has_sidecar, order)


@contextlib.contextmanager
def _skipping_errors(path: Path, skipped: list[Skipped]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        skipped.append(Skipped(path, str(error)))


def _check_is_frame(stem: str, beside: set[str]) -> None:
    if stem.lower().endswith(("_mask", "-mask")):
        raise InputError("it is a mask, not a frame")
    if f"{stem}_temps.txt" in beside:  # as the Therm-App's phone app saves them
        raise InputError("it is the false-colour picture of the table beside it")


def _by_pattern(pattern: Pattern, path: Path, relative: str, plain: Name) -> Name:
    """What the pattern leaves open is read from the path as usual."""
    saved = _saved(path) if pattern.lacks_year else None
    name = pattern.read(relative.removesuffix(path.suffix), saved)
    outer = {*name.place.split("/")[1:]}  # the folders above what the pattern matched
    place = "/".join(folder for folder in plain.place.split("/") if folder in outer)
    return replace(
        name,
        twin=name.twin if name.camera else plain.twin,
        camera=name.camera or plain.camera,
        day=name.day or plain.day,
        clock=name.clock or plain.clock,
        plant=name.plant or plain.plant,
        plant_if_dated=plain.plant_if_dated,
        place=place if name.plant else plain.place,
    )


def _frame(path: Path, relative: str, name: Name, has_sidecar: bool, order: Order | None) -> Frame:
    day = name.day.day(order) if name.day else None
    ours = _OUR_ENDINGS.get(relative[relative.rfind("_") :])
    if day and name.clock and ours and OUR_NAME.fullmatch(path.stem):  # no need to open these
        return Frame(relative, name, ours, datetime.combine(day, name.clock), "name", has_sidecar)
    kind, exif = kinds.read_header(path, named_thermal=name.camera == "thermal")
    dated_by: DatedBy
    if day:
        clock = name.clock or (exif.time() if exif and exif.date() == day else NOON)
        taken, dated_by = datetime.combine(day, clock), "name"
    elif exif:
        taken, dated_by = exif, "exif"
    elif name.day:
        raise InputError(
            f"the date {name.day.text} can be read more than one way: give the order with "
            "--pattern, using {day}, {month} and {year}"
        )
    else:
        taken, dated_by = _saved(path), "file time"
    return Frame(relative, name, kind, taken, dated_by, has_sidecar)


def _saved(path: Path) -> datetime:
    try:
        return datetime.fromtimestamp(int(path.stat().st_mtime))
    except OSError as error:
        raise unreadable(error) from error


def _notes(shots: list[Shot], pattern: Pattern | None) -> list[str]:
    notes = []
    undated = [shot for shot in shots if shot.dated_by == "file time"]
    if undated:
        notes.append(
            f"No date in the name or EXIF of {len(undated)} of {len(shots)} shots, so the day each "
            "file was saved is used. If the names hold dates or plants, give --pattern."
        )
    days = itertools.groupby(shots, lambda shot: shot.taken.date())
    most = ((day, *Counter(shot.view for shot in own).most_common(1)[0]) for day, own in days)
    day, view, count = max(most, key=lambda each: each[2], default=(None, None, 0))
    if count > 1:
        notes.append(
            f"Some plants have several shots on a day, such as {view} with {count} on {day}. "
            "Every shot counts, and the models vote on each day's best."
        )
    if pattern and pattern.lacks_year and shots:
        notes.append(
            f"The pattern has no year, so the files' own times set it to {shots[-1].taken.year}. "
            "Add {year=2024}, with the right year, to the pattern."
        )
    return notes
