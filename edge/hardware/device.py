"""What every driver offers, and how it fails."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

JPEG_QUALITY = 92

Content = TypeVar("Content", covariant=True)
Position = tuple[float, float]
Tick = Callable[[], None]  # called about once a second during a wait; may raise to end it


class DeviceError(Exception):
    """The message follows the device's name: "the camera" + "is not connected"."""

    def __init__(self, problem: str, remedy: str = "check its cable and power") -> None:
        super().__init__(problem, remedy)
        self.problem, self.remedy = problem, remedy


class AlarmError(DeviceError):
    """Something or someone stopped the gantry, so it must not be tried again."""


class OutOfReachError(DeviceError):
    """The station is wrong; the gantry works."""


def timeout_error(seconds: float) -> DeviceError:
    return DeviceError(f"did not answer within {seconds:g} s")


@dataclass(frozen=True)
class Reading(Generic[Content]):
    content: Content
    settings: dict[str, Any]  # how it was taken, as JSON values for the archive


class Closable(Protocol):
    def close(self) -> None: ...


class Sensor(Closable, Protocol[Content]):
    """A camera (JPEG bytes), a thermal camera (Thermal) or an air sensor (Air)."""

    def read(self) -> Reading[Content]:
        """What is there now: nothing that was exposed before the call."""


class Gantry(Closable, Protocol):
    def move_to(self, target: Position) -> None:
        """Return once the cameras are there, and still."""

    def confirm(self, target: Position) -> None:
        """Raise unless the cameras have stayed there since the move."""

    def park(self) -> None: ...
