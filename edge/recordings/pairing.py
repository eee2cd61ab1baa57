"""Joining files into shots, and giving each shot a view that no other plant has."""

import itertools
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from operator import attrgetter
from pathlib import Path, PurePath

from edge.recordings.files import printable
from edge.recordings.formats.kinds import Kind
from edge.recordings.names import Name
from edge.recordings.shots import DatedBy, Shot

MAX_PAIR_GAP = timedelta(hours=2)
_TRUST: list[DatedBy] = ["name", "exif", "file time"]


@dataclass(frozen=True, slots=True)
class Frame:
    relative: str
    name: Name
    kind: Kind
    taken: datetime
    dated_by: DatedBy
    has_sidecar: bool


Pair = tuple[Frame, ...]  # one or two frames, the photo first


def make_shots(root: Path, frames: Iterable[Frame], unnamed_view: str | None) -> list[Shot]:
    """Files that name no plant are each a plant of their own, or all show `unnamed_view`."""
    named: defaultdict[str, list[Shot]] = defaultdict(list)  # by place
    unnamed: list[Pair] = []
    albums: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in _twins(frames):
        name = pair[0].name
        if plant := name.plant or unnamed_view:
            named[name.place].append(_shot(root, plant, pair))
        elif name.plant_if_dated and _best_dated(pair).dated_by != "file time":
            albums[name.place, name.plant_if_dated].append(pair)
        else:
            unnamed.append(pair)
    for (place, folder), pairs in albums.items():
        # About one picture a day follows one plant; a burst of them is a walk along the bench.
        if len(pairs) < 2 * len({_best_dated(pair).taken.date() for pair in pairs}):
            named[place] += [_shot(root, folder, pair) for pair in pairs]
        else:
            unnamed += pairs
    shots = _paired_by_time(list(_disambiguated(named)))
    taken = {shot.view for shot in shots}
    shots += [_shot(root, view, pair) for view, pair in _unique_names(unnamed, taken)]
    return sorted(shots, key=attrgetter("taken", "view"))


def _twins(frames: Iterable[Frame]) -> Iterator[Pair]:
    """Pair the files whose paths differ only in the camera's word and the extension."""
    waiting: dict[str, list[Frame]] = {}  # all photos, or all thermal frames
    for frame in frames:
        alike = waiting.setdefault(frame.name.twin, [])
        is_photo = frame.kind == "photo"
        if not alike or (alike[0].kind == "photo") == is_photo:
            alike.append(frame)
            continue
        other = alike.pop(0)
        if not alike:
            del waiting[frame.name.twin]
        yield (frame, other) if is_photo else (other, frame)
    yield from ((frame,) for alike in waiting.values() for frame in alike)


def _best_dated(pair: Pair) -> Frame:
    return min(pair, key=lambda frame: _TRUST.index(frame.dated_by))


def _shot(root: Path, view: str, pair: Pair) -> Shot:
    dated = _best_dated(pair)
    photo = next((frame.relative for frame in pair if frame.kind != "thermal"), None)
    thermal = next((frame.relative for frame in pair if frame.kind != "photo"), None)
    return Shot(
        sys.intern(printable(view)),
        dated.taken,
        root,
        photo,
        thermal,
        dated.dated_by,
        pair[0].has_sidecar,
    )


def _disambiguated(named: Mapping[str, list[Shot]]) -> Iterator[Shot]:
    """A name that two folders use on one day means two plants, so it gains its folder."""
    first_place: dict[tuple[str, date, bool, bool], str] = {}
    shared = set()
    for place, shots in named.items() if len(named) > 1 else ():
        for shot in shots:
            is_flir = shot.photo_name == shot.thermal_name
            key = shot.view, shot.taken.date(), shot.photo_name is None, is_flir
            if first_place.setdefault(key, place) != place:
                shared.add(shot.view)
    for place, shots in named.items():
        for shot in shots:
            is_shared = place and shot.view in shared
            yield replace(shot, view=f"{printable(place)}/{shot.view}") if is_shared else shot


def _unique_names(pairs: list[Pair], taken: set[str]) -> Iterator[tuple[str, Pair]]:
    """The stem, or as much more of the path as it takes to be the only one."""

    def choices(pair: Pair) -> tuple[str, str]:
        first = pair[0]
        shared_part = first.name.twin.rpartition("/")[2] if len(pair) == 2 else ""
        path = PurePath(first.relative)
        return shared_part or path.stem, first.relative.removesuffix(path.suffix)

    uses = Counter(choice for pair in pairs for choice in set(choices(pair)))
    for pair in pairs:
        free = (choice for choice in choices(pair) if uses[choice] == 1 and choice not in taken)
        yield next(free, pair[0].relative), pair


def _paired_by_time(shots: list[Shot]) -> list[Shot]:
    """Join each lone photo to the nearest lone thermal frame of the same view and day."""
    whole = [shot for shot in shots if shot.photo_name and shot.thermal_name]
    lone = [shot for shot in shots if not (shot.photo_name and shot.thermal_name)]
    lone.sort(key=lambda shot: (shot.view, shot.taken))
    gaps = [
        (later.taken - earlier.taken, index)
        for index, (earlier, later) in enumerate(itertools.pairwise(lone))
        if (earlier.view, earlier.taken.date()) == (later.view, later.taken.date())
        and bool(earlier.photo_name) != bool(later.photo_name)
    ]
    used: set[int] = set()
    for gap, index in sorted(gaps):
        if gap <= MAX_PAIR_GAP and used.isdisjoint((index, index + 1)):
            used.update((index, index + 1))
            photo, thermal = sorted(lone[index : index + 2], key=lambda shot: not shot.photo_name)
            whole.append(replace(photo, thermal_name=thermal.thermal_name))
    return whole + [shot for index, shot in enumerate(lone) if index not in used]
