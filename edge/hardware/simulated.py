"""Devices that need no hardware. They run in the caller's process, and fail when told to."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

import cv2

from edge.config.devices import RealCamera, Simulated
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.frames import Floats, Pixels, Thermal
from edge.hardware.device import JPEG_QUALITY, DeviceError, Position, Reading, timeout_error

if TYPE_CHECKING:
    from edge.hardware.simulated_bench import ConfiguredBench

HANG_SECONDS = RealCamera().timeout_seconds


class SimulatedRig:
    """What the simulated devices share: the bench, and the plants that the cameras are over."""

    def __init__(
        self, config: Config, now: Callable[[], datetime], wait: Callable[[float], None]
    ) -> None:
        self._config, self._now, self._wait = config, now, wait
        self._bench: ConfiguredBench | None = None
        self.aim((), now())

    def aim(self, plants: Sequence[Plant], taken: datetime) -> None:
        self._plants, self._taken = plants, taken
        self._pair: tuple[Pixels, Floats] | None = None

    def open(self, role: str) -> "SimulatedDevice":
        settings: Simulated = getattr(self._config, role)
        self._suffer_outages(settings)
        return SimulatedDevice(lambda: self._suffer_outages(settings), lambda: self._sense(role))

    def _suffer_outages(self, settings: Simulated) -> None:
        for outage in settings.outages:
            if outage.start <= self._now() < outage.end:
                if outage.kind == "unplug":
                    raise DeviceError("is not connected", "remove its `outages`")
                self._wait(HANG_SECONDS)
                raise timeout_error(HANG_SECONDS)

    def _sense(self, role: str) -> object:
        from edge.hardware.simulated_bench import ConfiguredBench

        if not (self._bench and self._bench.today == self._taken.date()):
            self._bench = ConfiguredBench(self._config, self._taken.date())
        if role == "air":
            return self._bench.air(self._taken)
        self._pair = self._pair or self._bench.view(self._plants, self._taken)
        photo, thermal = self._pair
        if role == "thermal":
            return Thermal(thermal)
        return cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()


class SimulatedDevice:
    """Serves as any sensor, or as a gantry that arrives at once."""

    def __init__(self, check: Callable[[], None], sense: Callable[[], object]) -> None:
        self._check, self._sense = check, sense

    def read(self) -> Reading[Any]:
        self._check()
        return Reading(self._sense(), {"simulated": True})

    def move_to(self, target: Position) -> None:
        self._check()

    def confirm(self, target: Position) -> None:
        self._check()

    def park(self) -> None:
        self._check()

    def close(self) -> None:
        pass
