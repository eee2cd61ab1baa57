"""Things other than thirst that change a temperature on the bench."""

from dataclasses import dataclass
from typing import Literal

SUN_PATCH = 1.2  # on top of the usual sunshine, which is 1
HOSED_C = -3.0
WET_FLOOR = 0.5  # the share of the way to a wet surface that misting takes the floor


@dataclass(frozen=True)
class Mishap:
    kind: Literal["wet leaves", "misted", "sun patch", "hosed floor"]  # misting wets the floor too
    days: range
    plants: tuple[str, ...] = ("",)  # their ids, or how those begin

    def strikes(self, plant: str, day: int) -> bool:
        return day in self.days and plant.startswith(self.plants)
