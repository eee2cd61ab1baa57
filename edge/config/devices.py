"""The config blocks of the devices, each chosen by its `type`. docs/devices.md describes them."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta

from edge.config.scene import Section

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Side = Annotated[int, Meta(ge=16, le=10_000)]


class Device(Section, frozen=True, kw_only=True, tag_field="type"):
    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class RealCamera(Device, frozen=True, kw_only=True):
    """Runs in a child process, which is killed if opening or one capture takes too long."""

    timeout_seconds: Annotated[float, Meta(gt=0, le=600)] = 45


class PiCamera(RealCamera, frozen=True, kw_only=True, tag="picamera2"):
    number: Annotated[int, Meta(ge=0)] = 0
    size: tuple[Side, Side] | None = None
    zoom: Annotated[float, Meta(ge=1, le=8)] = 1
    exposure_us: Annotated[int, Meta(gt=0, le=1_000_000)] | None = None
    colour_gains: tuple[Positive, Positive] | None = None
    lens_position: Annotated[float, Meta(ge=0, le=32)] | None = None

    def __post_init__(self) -> None:
        if self.size and any(side % 2 for side in self.size):
            raise ValueError("the width and height in size must both be even")


class Webcam(RealCamera, frozen=True, kw_only=True, tag="webcam"):
    device: str = "/dev/video0"
    size: tuple[Side, Side] = (1920, 1080)
    white_balance_k: Annotated[int, Meta(ge=2000, le=10_000)] = 5500
    exposure: Annotated[int, Meta(gt=0)] | None = None
    focus: Annotated[int, Meta(ge=0)] | None = None


class RealThermal(RealCamera, frozen=True, kw_only=True):
    warm_up_minutes: Annotated[float, Meta(ge=0, le=60)] = 10
    frames: Annotated[int, Meta(ge=2, le=64)] = 8
    mirror: bool = False
    rotate: Literal[0, 90, 180, 270] = 0


class ThermApp(RealThermal, frozen=True, kw_only=True, tag="thermapp"):
    factory_dir: str | None = None


class Lepton(RealThermal, frozen=True, kw_only=True, tag="lepton"):
    device: str | None = None


class P2Pro(RealThermal, frozen=True, kw_only=True, tag="p2pro"):
    device: str | None = None


class TC001(P2Pro, frozen=True, kw_only=True, tag="tc001"):
    """The same module in another case."""


class Y16(RealThermal, frozen=True, kw_only=True, tag="y16"):
    device: str
    size: tuple[Side, Side]
    kelvin_per_count: Positive | None = None


class SerialThermal(RealThermal, frozen=True, kw_only=True, tag="serial"):
    port: str
    baud: Annotated[int, Meta(ge=9600, le=12_000_000)] = 921_600


class Grbl(Device, frozen=True, kw_only=True, tag="grbl"):
    port: str
    baud: Annotated[int, Meta(ge=9600, le=2_000_000)] = 115_200
    settle_seconds: Annotated[float, Meta(ge=0, le=60)] = 1


class Sht3x(Device, frozen=True, kw_only=True, tag="sht3x"):
    pass


class Sht4x(Device, frozen=True, kw_only=True, tag="sht4x"):
    pass


class Bme280(Device, frozen=True, kw_only=True, tag="bme280"):
    pass


class Outage(Section, frozen=True, kw_only=True):
    """A spell in which a simulated device fails, in the rig's local time."""

    kind: Literal["hang", "unplug"]
    start: Annotated[datetime, Meta(tz=False)]
    end: Annotated[datetime, Meta(tz=False)]


class Simulated(Device, frozen=True, kw_only=True, tag="simulated"):
    outages: tuple[Outage, ...] = ()


class SimulatedCamera(Simulated, frozen=True, kw_only=True, tag="simulated"):
    """Both cameras look at one bench, so either block may describe it."""

    thirsty: tuple[str, ...] | None = None
    thirsty_from: date | None = None
    planted: date | None = None


CameraSettings = PiCamera | Webcam | SimulatedCamera
ThermalSettings = ThermApp | Lepton | P2Pro | TC001 | Y16 | SerialThermal | SimulatedCamera
GantrySettings = Grbl | Simulated
AirSettings = Sht3x | Sht4x | Bme280 | Simulated
