"""What a file's path says of its plant, its time and its camera."""

import functools
import re
from collections.abc import Container
from dataclasses import dataclass, replace
from datetime import time
from typing import Literal

from edge.recordings.dates import ParsedDate, ambiguous_date, take_date, take_time

Camera = Literal["photo", "thermal"]

CAMERA_WORDS: dict[str, Camera] = {
    **dict.fromkeys(("rgb", "vl", "vis", "visible", "visual", "optical", "photo"), "photo"),
    **dict.fromkeys(("thermal", "therm", "thermo", "ir", "tir", "lwir", "infrared"), "thermal"),
    **dict.fromkeys(("temps", "temperature", "temperatures", "radiometric", "counts"), "thermal"),
}
OUR_NAME = re.compile(
    r"(?P<view>.+)_(?P<time>(?:[01]\d|2[0-3])[0-5]\d[0-5]\d)_(?P<camera>rgb|thermal|counts)"
    r"(?: ?\(\d+\)|(?: -)? [Cc]opy(?: \d+)?)?"  # as file managers name a duplicate
)
_BANANA = re.compile(
    r"(?:\d+_)?(?P<when>\d{8}_\d{6})_(?P<camera>[a-z_]+?)_treat_(?P<id>[a-z]_\d+)(?:_.*)?", re.I
)
_SEPARATORS = "-_. ()"
_WORD = re.compile(r"[^-_. ()]+")
_LOOKS_LIKE_ID = re.compile(r"(?:plant|pot)[-_ ]?\w{0,2}\d+|[a-z]{1,2}[-_]?\d{1,3}", re.I)
# Words that cameras and people put in names, and that tell no plant from another.
_FILLER = re.compile(
    r"(?:img|image|dsc[fn]?|pxl|dji|flir|mvimg|gopr|wa|pic|picture|frame|capture|snapshot|shot)\d*"
    r"|whatsapp|signal|screenshot|at|top|side|front|am|pm|mp|hdr|morning|noon|evening",
    re.I,
)
_NUMBERED_DAY = re.compile(r"(?<![a-z])(?:day|week|session|round|visit)[-_ ]?\d+", re.I)
_CAMERA_FOLDER = re.compile(r"([a-z]+)(?:[-_ ]?(?:images?|photos?|frames?|data|raw|csv))?", re.I)
_PHOTO_FOLDERS = ("normal", "colour", "color", "photos")
# Folders that sort pictures by class, split or source rather than by plant.
_SORTING_FOLDER = re.compile(
    r"\w+[-_ ]class|(?:class|treat|treatment|rgb|thermal)[-_ ]\w{1,2}|images?|imgs?|pictures"
    r"|frames|raw|data|train|test|val|valid|validation|dcim|camera|\d{3}[a-z_]{5}|(?:19|20)\d\d"
    r"(?:-\d\d)?|healthy|stressed|control|drought|watered|wilted|wet|dry|none|mild|moderate|severe",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Name:
    twin: str  # the path without its camera words: equal for the two files of one shot
    camera: Camera | None = None
    day: ParsedDate | None = None
    clock: time | None = None
    plant: str | None = None  # None where the path names none
    plant_if_dated: str | None = None  # a folder that may be a plant's, or only an album
    place: str = ""  # the folders that may tell two plants of one name apart


@dataclass(frozen=True)
class _Folders:
    twin: str
    camera: Camera | None
    day: ParsedDate | None
    clock: time | None
    place: str  # those that are neither dates nor cameras
    nearest: str | None  # the last of them that is no class either
    is_a_day: bool


def read_name(root: str, folders: str, stem: str, known: Container[str] = ()) -> Name:
    """`root` is the recording's own name, which may give a date or a camera but never a plant."""
    above = _read_folders(root, folders)
    if banana := _BANANA.fullmatch(stem):
        day, clock, _ = take_date(banana["when"])
        camera, plant = _take_camera(banana["camera"])[0], banana["id"].replace("_", "").upper()
        return Name(f"{plant}/{banana['when']}", camera or above.camera, day, clock, plant)
    ours = OUR_NAME.fullmatch(stem)
    if ours and (ours["view"] in known or _is_a_view(ours["view"], above.day)):
        twin = f"{above.twin}/{ours['view']}_{ours['time']}"
        camera, clock = CAMERA_WORDS[ours["camera"]], time.fromisoformat(ours["time"])
        return Name(twin, camera, above.day, clock, ours["view"], place=above.place)

    camera, rest = (None, stem) if stem in known else _take_camera(stem)
    twin = f"{above.twin}/{rest}"
    day, clock, rest = take_date(rest)
    if not clock and (day or above.day):
        clock, rest = take_time(rest)
    rest, numbered_days = _NUMBERED_DAY.subn("", rest)
    in_a_series = bool(day or above.is_a_day or numbered_days)
    day = day or above.day or ambiguous_date(f"{folders} / {stem}")
    name = Name(twin, camera or above.camera, day, clock or above.clock, place=above.place)
    return _with_plant(name, rest.strip(_SEPARATORS), above.nearest, in_a_series, known)


def _with_plant(
    name: Name, rest: str, folder: str | None, in_a_series: bool, known: Container[str]
) -> Name:
    """`rest` is the stem without its date, time and camera."""
    words = _WORD.findall(rest)
    telling = [word for word in words if not _FILLER.fullmatch(word)]
    label = rest if telling == words else "_".join(telling)
    only_numbers = all(map(str.isdigit, telling))
    in_folder = replace(
        name, plant=folder, place=name.place.rpartition(folder or "/")[0].strip("/")
    )
    if label in known and not (folder and only_numbers):
        return replace(name, plant=label)
    if folder and (folder in known or not rest):
        return in_folder
    if _LOOKS_LIKE_ID.fullmatch(label):
        return replace(name, plant=label)
    if folder and _LOOKS_LIKE_ID.fullmatch(folder):
        return in_folder
    is_a_pot_number = telling == words and 0 < len(label) <= 3
    if in_a_series and (is_a_pot_number if only_numbers else len(telling) <= 3):
        return replace(name, plant=label)
    if folder and only_numbers:
        return replace(in_folder, plant=None, plant_if_dated=folder)
    return name


@functools.lru_cache(maxsize=64)
def _read_folders(root: str, folders: str) -> _Folders:
    day, clock, undated = take_date(folders)
    if day and not clock:
        clock, undated = take_time(undated)
    camera = next(filter(None, map(_folder_camera, reversed([root, *folders.split("/")]))), None)
    twin = "/".join(folder for folder in folders.split("/") if not _folder_camera(folder))
    parts = (_NUMBERED_DAY.sub("", part).strip(_SEPARATORS) for part in undated.split("/"))
    place = [
        part for part in parts if part and not (_folder_camera(part) or _FILLER.fullmatch(part))
    ]
    nearest = next((part for part in reversed(place) if not _SORTING_FOLDER.fullmatch(part)), None)
    is_a_day = bool(day or _NUMBERED_DAY.search(folders))
    if not day:
        of_root, _, other_words = take_date(root)
        day = None if other_words else of_root  # "trial 2026-09-20" says only when it began
    return _Folders(twin, camera, day, clock, "/".join(place), nearest, is_a_day)


def _folder_camera(folder: str) -> Camera | None:
    match = _CAMERA_FOLDER.fullmatch(folder)
    word = re.sub("(?<=.)(images?|photos?|frames?)$", "", match[1].lower()) if match else ""
    return "photo" if word in _PHOTO_FOLDERS else CAMERA_WORDS.get(word)


def _take_camera(stem: str) -> tuple[Camera | None, str]:
    for word in reversed(list(_WORD.finditer(stem))):
        if camera := CAMERA_WORDS.get(word[0].lower()):
            before, after = stem[: word.start()], stem[word.end() + 1 :]
            return camera, (before + after).strip("-_. ")
    return None, stem


def _is_a_view(start: str, day: ParsedDate | None) -> bool:
    """Whether the start of a name like ours is the plant alone, and not IMG or A05_20260920."""
    if day is None or _LOOKS_LIKE_ID.fullmatch(start):
        return bool(_LOOKS_LIKE_ID.fullmatch(start))
    repeated = take_date(start)[0]
    return repeated is None or repeated.day_first != day.day_first
