"""All of a rig's devices behind one object, which turns their failures into fault messages."""

import contextlib
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from edge.config.devices import Grbl, RealCamera, RealThermal, Simulated
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.hardware.air.i2c import AirSensor
from edge.hardware.child import ChildCamera
from edge.hardware.device import DeviceError, Gantry, Sensor, Tick
from edge.hardware.exposure import Exposure
from edge.hardware.gantry.grbl import GrblGantry
from edge.hardware.simulated import SimulatedRig
from edge.hardware.supervisor import Supervisor

NAMES = {
    "camera": "the camera",
    "thermal": "the thermal camera",
    "gantry": "the gantry",
    "air": "the air sensor",
}


class Devices:
    """Keep one for a whole morning: it tracks warm-up, back-off after faults, and alarms.

    `folder` holds what a camera has calibrated. `tick` is called about once a second during every
    wait. `sleep` is for a fast clock.
    """

    def __init__(
        self,
        config: Config,
        folder: Path,
        now: Callable[[], datetime],
        *,
        tick: Tick = lambda: None,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        self._config, self._folder, self._now = config, folder, now
        self._tick, self._sleep = tick, sleep
        self._simulated = SimulatedRig(config, now, self._wait)
        self._sensors = {
            role: Supervisor(self._sensor_opener(role), now)
            for role in ("camera", "thermal", "air")
            if getattr(config, role)
        }
        self._gantry = Supervisor(self._open_gantry, now)
        self._require_warm_up = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with contextlib.ExitStack() as closing:
            for sensor in self._sensors.values():
                closing.callback(sensor.close)
            closing.callback(self._gantry.close)  # first, as it may be moving

    @property
    def warm_up_seconds(self) -> float:
        thermal = self._config.thermal
        return thermal.warm_up_minutes * 60 if isinstance(thermal, RealThermal) else 0

    def warm_up(self) -> None:
        """Open the thermal camera and wait. From here on a cold one gives no frames."""
        self._require_warm_up = True
        self.keep_warm()
        self._wait(self._seconds_until_warm())

    def keep_warm(self) -> None:
        """Between looks: a thermal camera that has come back must be warm by the next."""
        if thermal := self._sensors.get("thermal"):
            with contextlib.suppress(DeviceError):  # each shot will report it
                thermal.open()

    def shoot(self, view: str, plants: Sequence[Plant]) -> Exposure:
        """Frames that are certainly of these plants, or none. Never raises for a device's fault."""
        if not self._config.gantry:
            return self.look(plants)
        try:
            if (station := plants[0].at) is None:
                raise DeviceError(f"has no station for {view}", "give the plant `at: [x, y]`")
            self._gantry.use(lambda gantry: gantry.move_to(station))
            exposure = self.look(plants)
            self._gantry.use(lambda gantry: gantry.confirm(station))
        except DeviceError as fault:
            return _exposure(self._now(), {}, {"gantry": fault})
        return exposure

    def look(self, plants: Sequence[Plant]) -> Exposure:
        """Whatever is under the cameras now. Only simulated cameras use `plants`."""
        taken = self._now()
        self._simulated.aim(plants, taken)
        readings, faults = {}, {}
        for role, sensor in self._sensors.items():
            try:
                sensor.open()
                if role == "thermal" and self._seconds_until_warm():
                    raise DeviceError("is warming up after being reconnected", "wait")
                readings[role] = sensor.use(lambda driver: driver.read())
            except DeviceError as fault:
                faults[role] = fault
        return _exposure(taken, readings, faults)

    def check_gantry(self) -> None:
        """Raise DeviceError unless it answers and can reach every station. Moves nothing."""
        if isinstance(gantry := self._gantry.open(), GrblGantry):
            for station in (plant.at for plant in self._config.plants if plant.at):
                gantry.machine.check_reach(station)

    def close_camera(self) -> None:
        """Its process is the largest, and it needs no warming up if it is wanted again."""
        if camera := self._sensors.get("camera"):
            camera.close()

    def park(self) -> None:
        """Take the cameras home, so that they do not shade the last plant all day."""
        if self._gantry.is_open:
            with contextlib.suppress(DeviceError):  # the next round homes it, or says why not
                self._gantry.use(lambda gantry: gantry.park())

    def _seconds_until_warm(self) -> float:
        thermal = self._sensors.get("thermal")
        if not (self._require_warm_up and thermal and thermal.powered_since):
            return 0
        elapsed = abs((self._now() - thermal.powered_since).total_seconds())
        return max(0, self.warm_up_seconds - elapsed)

    def _wait(self, seconds: float) -> None:
        while seconds > 0:
            self._tick()
            self._sleep(min(1, seconds))
            seconds -= 1

    def _sensor_opener(self, role: str) -> Callable[[], Sensor[Any]]:
        settings = getattr(self._config, role)
        if isinstance(settings, Simulated):
            return lambda: self._simulated.open(role)
        if isinstance(settings, RealCamera):
            return lambda: ChildCamera(settings, self._folder, self._tick)
        return lambda: AirSensor(settings)

    def _open_gantry(self) -> Gantry:
        if isinstance(self._config.gantry, Grbl):
            return GrblGantry(self._config.gantry, self._tick)
        return self._simulated.open("gantry")


def _exposure(
    taken: datetime, readings: dict[str, Any], faults: dict[str, DeviceError]
) -> Exposure:
    content = {role: reading.content for role, reading in readings.items()}
    return Exposure(
        taken,
        content.get("camera"),
        content.get("thermal"),
        content.get("air"),
        {role: reading.settings for role, reading in readings.items() if reading.settings},
        {role: f"{NAMES[role]} {fault.problem}" for role, fault in faults.items()},
        {role: fault.remedy for role, fault in faults.items()},
    )
