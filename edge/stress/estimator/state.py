"""All that one day's estimate hands to the next, so that day 170 costs what day 7 did."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import msgspec
import numpy as np

from edge.stress import constants as c
from edge.stress.looks import Values

VERSION = 1  # a stored state of any other is rebuilt from the looks


@dataclass
class Memory:
    """Arrays with a row for each name. NaN stands for what is not yet known."""

    names: list[str] = field(default_factory=list)
    arrays: dict[str, Values] = field(default_factory=dict)

    def recall(self, key: str, *columns: int) -> Values:
        """The array itself, to be changed in place."""
        if key not in self.arrays:
            self.arrays[key] = np.full((len(self.names), *columns), np.nan)
        return self.arrays[key]

    def of(self, names: Sequence[str], forgetting: Container[str] = ()) -> "Memory":
        """A copy with these rows."""
        rows = {name: row for row, name in enumerate(self.names) if name not in forgetting}
        order = np.array([rows.get(name, -1) for name in names], np.intp)
        arrays = {
            key: np.concatenate([values, np.full((1, *values.shape[1:]), np.nan)])[order]
            for key, values in self.arrays.items()
        }
        return Memory(list(names), arrays)


@dataclass
class EstimatorState:
    day: date | None = None
    plants: Memory = field(default_factory=Memory)
    groups: Memory = field(default_factory=Memory)
    group_of: dict[str, str] = field(default_factory=dict)

    def carried_to(self, day: date, listed: Mapping[str, str]) -> "EstimatorState":
        """A copy for a later day. `listed` holds each plant's group; a new one starts afresh."""
        days = (day - self.day).days if self.day else 0
        unseen = self.plants.arrays.get("unseen", np.empty(0)) + days
        recent = np.flatnonzero(unseen < c.FORGOTTEN_DAYS).tolist()
        kept = {name: self.group_of[name] for name in map(self.plants.names.__getitem__, recent)}
        group_of = {**kept, **listed}
        regrouped = {name for name, group in group_of.items() if kept.get(name) != group}
        plants = self.plants.of(sorted(group_of), regrouped)
        plants.recall("unseen")[:] += days
        groups = {*group_of.values()}
        return EstimatorState(
            day, plants, self.groups.of(sorted(groups), groups - {*kept.values()}), group_of
        )


_Packed = tuple[list[str], dict[str, tuple[list[int], bytes]]]
_Stored = tuple[date | None, _Packed, _Packed, dict[str, str]]


def pack(state: EstimatorState) -> bytes:
    def packed(memory: Memory) -> _Packed:
        return memory.names, {k: (list(v.shape), v.tobytes()) for k, v in memory.arrays.items()}

    stored = state.day, packed(state.plants), packed(state.groups), state.group_of
    return bytes([VERSION]) + msgspec.msgpack.encode(stored)


def unpack(content: bytes) -> EstimatorState | None:
    def memory(names: list[str], arrays: dict[str, tuple[list[int], bytes]]) -> Memory:
        return Memory(
            names, {k: np.frombuffer(v).reshape(shape) for k, (shape, v) in arrays.items()}
        )

    if content[0] != VERSION:
        return None
    day, plants, groups, group_of = msgspec.msgpack.decode(content[1:], type=_Stored)
    return EstimatorState(day, memory(*plants), memory(*groups), group_of)
