"""Runs a trained bundle's models on a plant."""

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
from edge.stress.models.out_of_distribution import DESCRIPTORS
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
    """What is stored of one look. Only the bundle that wrote it can read it."""

    arrays: dict[str, _Array] = {}  # by model
    in_distribution: dict[Camera, bool] = {}  # for each camera that saw the plant
    measures: Measures = {}


_decode = msgspec.msgpack.Decoder(_Encoded).decode


class Bundle:
    def __init__(self, manifest: Manifest, files: Mapping[str, bytes]) -> None:
        self.manifest = manifest
        self.files = files
        self.id = hashlib.sha256(msgspec.json.encode(manifest)).hexdigest()[:16]
        self.history_days = max(
            max(model.days, model.tabular.days if model.tabular else 1) for model in manifest.models
        )
        self._networks = {name: Network(content) for name, content in files.items()}

    def encode(self, observation: Observation, frames: PlantFrames) -> bytes:
        """Reduce a look to what later days need of it. Thread-safe."""
        encoded = _Encoded(measures=measure(observation, frames))
        for camera, check in self.manifest.ood_checks.items():
            descriptor = DESCRIPTORS[camera](frames)
            if descriptor is not None:
                encoded.in_distribution[camera] = check.distance(descriptor) <= check.limit
        for model in self.manifest.models:
            if encoded.in_distribution.get(model.camera, True):
                encoded.arrays |= self._encode_frame(model, frames)
        return msgspec.msgpack.encode(encoded)

    def classify(self, history: Mapping[date, bytes]) -> Ballot:
        """The ballot for the last of one plant's days, from what `encode` made of each."""
        seen = {day: _decode(history[day]) for day in sorted(history)}
        ballot = Ballot()
        for model in self.manifest.models:
            if why := _abstention_reason(model, list(seen.values())):
                ballot.silent[model.name] = why
            else:
                ballot.shares[model.name] = self._probabilities(model, seen)
        return ballot

    def self_test(self) -> None:
        """Run every network once, so that a file this runtime cannot use is refused by name."""
        leaf = np.ones((64, 64), bool)
        blank = np.zeros(leaf.shape, np.float32)
        frames = PlantFrames(np.zeros((*leaf.shape, 3), np.uint8), leaf, Thermal(blank), leaf)
        for model in self.manifest.models:
            try:
                seen = {date(2000, 1, 1): _Encoded(self._encode_frame(model, frames))}
                fits = len(self._probabilities(model, seen)) == len(self.manifest.classes)
                fault = None if fits else "it does not give one probability for each class"
            except (ValueError, RuntimeError) as error:
                fault = str(error).splitlines()[0]
            if fault:
                raise InputError(f"the bundle's {' or '.join(model.files)} cannot be run: {fault}")

    def _encode_frame(self, model: Model, frames: PlantFrames) -> dict[str, _Array]:
        picture = model.picture.draw(frames)
        if picture is None:
            return {}
        values = self._networks[model.encoder](picture)[0] if model.encoder else picture
        return {model.name: _Array.pack(values)}

    def _probabilities(self, model: Model, seen: Mapping[date, _Encoded]) -> tuple[float, ...]:
        usable = {day: each for day, each in seen.items() if model.name in each.arrays}
        today = max(usable)
        days = last_days(usable, today, model.days)
        values = joined([each.arrays[model.name].unpack() for each in days])
        if model.head:
            measures = {day: each.measures for day, each in usable.items()}
            tabular = [model.tabular.read(measures, today)] if model.tabular else []
            values = self._networks[model.head](values, *tabular)[0]
        return tuple(round(value, 4) for value in values.ravel().tolist())

    def vote(self, ballots: Mapping[date, Ballot], day: date, window_days: int) -> Verdict:
        return vote(self.manifest, ballots, day, window_days)


def _abstention_reason(model: Model, seen: Sequence[_Encoded]) -> str | None:
    # Thermal frames of all crops look alike, so the latest photo decides for both cameras.
    photos = [day.in_distribution["rgb"] for day in seen if "rgb" in day.in_distribution]
    if photos and not photos[-1]:
        return "the photo is unlike those the models learned from"
    if not seen[-1].in_distribution.get(model.camera, True):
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
