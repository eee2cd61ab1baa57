"""Asks a trained bundle's models about a plant."""

import hashlib
import zlib
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from edge.core.errors import InputError
from edge.core.frames import PlantFrames, Thermal
from edge.core.observation import Observation
from edge.core.verdict import Verdict
from edge.stress.models.manifest import Camera, Manifest, Model
from edge.stress.models.out_of_distribution import TRAITS
from edge.stress.models.tabular_features import Measures, measure
from edge.stress.models.vote import Ballot, vote
from edge.vision.interpreter import Network

FRAME_WORDS: dict[Camera, str] = {"rgb": "photo", "thermal": "thermal frame"}

T = TypeVar("T")


class _Array(msgspec.Struct, array_like=True):
    dtype: str
    shape: tuple[int, ...]
    data: bytes

    @classmethod
    def pack(cls, values: NDArray[Any]) -> "_Array":
        return cls(values.dtype.str, values.shape, zlib.compress(values.tobytes(), 1))

    def unpack(self) -> NDArray[Any]:
        return np.frombuffer(zlib.decompress(self.data), self.dtype).reshape(self.shape)


class _Encoded(msgspec.Struct, array_like=True):
    """What is stored of one sighting. Only the bundle that wrote it can read it."""

    arrays: dict[str, _Array] = {}  # by model
    familiar: dict[Camera, bool] = {}  # for each camera that saw the plant
    measures: Measures = {}


_decode = msgspec.msgpack.Decoder(_Encoded).decode


class Bundle:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self.manifest = manifest
        self.files = files
        self.id = hashlib.sha256(msgspec.json.encode(manifest)).hexdigest()[:16]
        self.history_days = max(
            max(model.days, model.cues.days if model.cues else 1) for model in manifest.models
        )
        self._networks = {name: Network(content) for name, content in files.items()}

    def encode(self, observation: Observation, frames: PlantFrames) -> bytes:
        """Reduce a sighting to what later days need of it. Thread-safe."""
        encoded = _Encoded(measures=measure(observation, frames))
        for camera, familiar in self.manifest.familiar.items():
            traits = TRAITS[camera](frames)
            if traits is not None:
                encoded.familiar[camera] = familiar.distance(traits) <= familiar.limit
        for model in self.manifest.models:
            if encoded.familiar.get(model.camera, True):
                encoded.arrays |= self._stored(model, frames)
        return msgspec.msgpack.encode(encoded)

    def classify(self, history: Mapping[date, bytes]) -> Ballot:
        """The ballot for the last of one plant's days, from what `encode` made of each."""
        seen = {day: _decode(history[day]) for day in sorted(history)}
        ballot = Ballot()
        for model in self.manifest.models:
            if why := _why_silent(model, list(seen.values())):
                ballot.silent[model.name] = why
            else:
                ballot.shares[model.name] = self._shares(model, seen)
        return ballot

    def try_out(self) -> None:
        """Run every network once, so that a file this runtime cannot use is refused by name."""
        leaf = np.ones((64, 64), bool)
        blank = np.zeros(leaf.shape, np.float32)
        frames = PlantFrames(np.zeros((*leaf.shape, 3), np.uint8), leaf, Thermal(blank), leaf)
        for model in self.manifest.models:
            try:
                seen = {date(2000, 1, 1): _Encoded(self._stored(model, frames))}
                fits = len(self._shares(model, seen)) == len(self.manifest.classes)
                fault = None if fits else "it does not give one share for each class"
            except (ValueError, RuntimeError) as error:
                fault = str(error).splitlines()[0]
            if fault:
                raise InputError(f"the bundle's {' or '.join(model.files)} cannot be run: {fault}")

    def _stored(self, model: Model, frames: PlantFrames) -> dict[str, _Array]:
        picture = model.picture.draw(frames)
        if picture is None:
            return {}
        values = self._networks[model.encoder](picture)[0] if model.encoder else picture
        return {model.name: _Array.pack(values)}

    def _shares(self, model: Model, seen: Mapping[date, _Encoded]) -> tuple[float, ...]:
        usable = {day: each for day, each in seen.items() if model.name in each.arrays}
        today = max(usable)
        days = last_days(usable, today, model.days)
        values = joined([each.arrays[model.name].unpack() for each in days])
        if model.head:
            measures = {day: each.measures for day, each in usable.items()}
            cues = [model.cues.read(measures, today)] if model.cues else []
            values = self._networks[model.head](values, *cues)[0]
        return tuple(round(share, 4) for share in values.ravel().tolist())

    def vote(self, ballots: Mapping[date, Ballot], day: date, window_days: int) -> Verdict:
        return vote(self.manifest, ballots, day, window_days)


def _why_silent(model: Model, seen: Sequence[_Encoded]) -> str | None:
    # One warm blob is much like another, so the latest photo decides whether the plant is foreign.
    photos = [day.familiar["rgb"] for day in seen if "rgb" in day.familiar]
    if photos and not photos[-1]:
        return "the photo is unlike those the models learned from"
    if not seen[-1].familiar.get(model.camera, True):
        return f"the {FRAME_WORDS[model.camera]} is unlike those the models learned from"
    if model.name not in seen[-1].arrays:
        return "no usable photo" if model.camera == "rgb" else "no usable thermal frame in degrees"
    return None


def last_days(by_day: Mapping[date, T], today: date, days: int) -> list[T]:
    """One item for each of the last days, oldest first. A missing day repeats the day after it."""
    items = [by_day[today]]
    for back in range(1, days):
        items.append(by_day.get(date.fromordinal(today.toordinal() - back), items[-1]))
    return items[::-1]


def joined(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """A head's input: pictures side by side, or a row of features for each day."""
    return np.concatenate(arrays, axis=1) if arrays[0].ndim == 3 else np.stack(arrays)
