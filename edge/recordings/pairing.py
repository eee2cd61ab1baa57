"""Joining files into shots, and giving each shot a view that no other plant has."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from edge.recordings.files import printable
from edge.recordings.kinds import Kind
from edge.recordings.names import Name
from edge.recordings.shots import DatedBy, Shot

MAX_PAIR_GAP = timedelta(hours=2)
_TRUST: list[DatedBy] = ["name", "exif", "file time"]


@dataclass(frozen=True, slots=True)
class Frame:
    path: Path
    relative: str
    name: Name
    kind: Kind
    taken: datetime
    dated_by: DatedBy


Pair = tuple[Frame, ...]  # one or two frames, the photo first


def make_shots(frames: list[Frame], unnamed_view: str | None) -> list[Shot]:
    """Files that name no plant are each a plant of their own, or all show `unnamed_view`."""
    named: list[tuple[str, Pair]] = []
    unnamed: list[Pair] = []
    albums: defaultdict[tuple[str, str], list[Pair]] = defaultdict(list)
    for pair in _twins(frames):
        name = pair[0].name
        if plant := name.plant or unnamed_view:
            named.append((plant, pair))
        elif name.plant_if_dated and _best_dated(pair).dated_by != "file time":
            albums[name.place, name.plant_if_dated].append(pair)
        else:
            unnamed.append(pair)
    for (_, folder), pairs in albums.items():
        # About one picture a day follows one plant; a burst of them is a walk along the bench.
        if len(pairs) < 2 * len({_best_dated(pair).taken.date() for pair in pairs}):
            named += [(folder, pair) for pair in pairs]
        else:
            unnamed += pairs
    shots = _paired_by_time([_shot(view, pair) for view, pair in _told_apart(named)])
    taken = {shot.view for shot in shots}
    shots += [_shot(view, pair) for view, pair in _own_names(unnamed, taken)]
    return sorted(shots, key=lambda shot: (shot.taken, shot.view))


def _twins(frames: list[Frame]) -> Iterator[Pair]:
    """Pair the files whose paths differ only in the camera's word and the extension."""
    groups: defaultdict[str, list[Frame]] = defaultdict(list)
    for frame in frames:
        groups[frame.name.twin].append(frame)
    for group in groups.values():
        photos = [frame for frame in group if frame.kind == "photo"]
        thermals = [frame for frame in group if frame.kind != "photo"]
        for pair in itertools.zip_longest(photos, thermals):
            yield tuple(filter(None, pair))


def _best_dated(pair: Pair) -> Frame:
    return min(pair, key=lambda frame: _TRUST.index(frame.dated_by))


def _shot(view: str, pair: Pair) -> Shot:
    dated = _best_dated(pair)
    photo = next((frame.path for frame in pair if frame.kind != "thermal"), None)
    thermal = next((frame.path for frame in pair if frame.kind != "photo"), None)
    return Shot(printable(view), dated.taken, photo, thermal, dated_by=dated.dated_by)


def _told_apart(named: list[tuple[str, Pair]]) -> Iterator[tuple[str, Pair]]:
    """A name that two folders use on one day means two plants, so it gains its folder."""
    first_place: dict[tuple[str, date, Kind], str] = {}
    shared = set()
    for plant, pair in named:
        place, day = pair[0].name.place, _best_dated(pair).taken.date()
        if first_place.setdefault((plant, day, pair[0].kind), place) != place:
            shared.add(plant)
    for plant, pair in named:
        place = pair[0].name.place
        yield f"{place}/{plant}" if place and plant in shared else plant, pair


def _own_names(pairs: list[Pair], taken: set[str]) -> Iterator[tuple[str, Pair]]:
    """The stem, or as much more of the path as it takes to be the only one."""

    def choices(pair: Pair) -> tuple[str, str]:
        first = pair[0]
        shared_part = first.name.twin.rpartition("/")[2] if len(pair) == 2 else ""
        return shared_part or first.path.stem, first.relative.removesuffix(first.path.suffix)

    uses = Counter(choice for pair in pairs for choice in set(choices(pair)))
    for pair in pairs:
        free = (choice for choice in choices(pair) if uses[choice] == 1 and choice not in taken)
        yield next(free, pair[0].relative), pair


def _paired_by_time(shots: list[Shot]) -> list[Shot]:
    """Join each lone photo to the nearest lone thermal frame of the same view and day."""
    whole = [shot for shot in shots if shot.photo and shot.thermal]
    lone = [shot for shot in shots if not (shot.photo and shot.thermal)]
    lone.sort(key=lambda shot: (shot.view, shot.taken))
    gaps = [
        (later.taken - earlier.taken, index)
        for index, (earlier, later) in enumerate(itertools.pairwise(lone))
        if (earlier.view, earlier.taken.date()) == (later.view, later.taken.date())
        and bool(earlier.photo) != bool(later.photo)
    ]
    used: set[int] = set()
    for gap, index in sorted(gaps):
        if gap <= MAX_PAIR_GAP and used.isdisjoint((index, index + 1)):
            used.update((index, index + 1))
            photo, thermal = sorted(lone[index : index + 2], key=lambda shot: not shot.photo)
            whole.append(replace(photo, thermal=thermal.thermal))
    return whole + [shot for index, shot in enumerate(lone) if index not in used]
