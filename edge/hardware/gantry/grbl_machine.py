"""A GRBL machine's reach and speed, from the settings stored in its controller."""

import math
from dataclasses import dataclass

from edge.hardware.device import DeviceError, OutOfReachError, Position

_INCHES, _HOMING, _HOMING_DIRECTIONS, _HOMING_FEED, _HOMING_SEEK, _PULL_OFF = 13, 22, 23, 24, 25, 27
_RATES, _ACCELERATIONS, _TRAVELS = (110, 111), (120, 121), (130, 131)
_POSITIVE = (_HOMING_FEED, _HOMING_SEEK, *_RATES, *_ACCELERATIONS, *_TRAVELS)


@dataclass(frozen=True)
class Machine:
    settings: dict[int, float]
    options: str

    def __post_init__(self) -> None:
        if not self.settings.keys() >= {_INCHES, _HOMING, _HOMING_DIRECTIONS, _PULL_OFF} or any(
            self.settings.get(number, 0) <= 0 for number in _POSITIVE
        ):
            raise DeviceError("did not list its settings", "check that `$$` lists GRBL 1.1's")
        if not self.settings[_HOMING]:
            raise DeviceError(
                "cannot find its home, so it is not moved", "fit home switches and set $22=1"
            )
        if self.settings[_INCHES]:
            raise DeviceError("reports its position in inches", "set $13=0")

    def reach(self, axis: int) -> tuple[float, float]:
        """The lowest and highest coordinate, staying off the home switch."""
        travel, pull_off = self.settings[_TRAVELS[axis]], self.settings[_PULL_OFF]
        homes_low = int(self.settings[_HOMING_DIRECTIONS]) >> axis & 1
        if "Z" in self.options:  # built to put the origin where homing ends
            return (0, travel) if homes_low else (-travel, 0)
        return (pull_off - travel, 0) if homes_low else (-travel, -pull_off)

    def check_reach(self, target: Position) -> None:
        for axis, (name, value) in enumerate(zip("XY", target, strict=True)):
            low, high = self.reach(axis)
            if not low <= value <= high:
                raise OutOfReachError(
                    f"cannot reach {name} {value:g}: it travels from {low:g} to {high:g}",
                    f"correct the plant's `at`, or the travel in ${_TRAVELS[axis]}",
                )

    def move_seconds(self, start: Position, target: Position) -> float:
        rate = min(self.settings[number] for number in _RATES) / 60
        acceleration = min(self.settings[number] for number in _ACCELERATIONS)
        return math.dist(start, target) / rate + 2 * rate / acceleration

    def homing_seconds(self) -> float:
        """GRBL searches 1.5 times each axis's travel, then backs off and creeps up again."""
        travel = sum(self.settings.get(number, 0) for number in (*_TRAVELS, 132))
        seek = min(self.settings[number] for number in (_HOMING_SEEK, *_RATES))
        creep = 10 * self.settings[_PULL_OFF] / self.settings[_HOMING_FEED]
        return 60 * (1.5 * travel / seek + creep)
