"""The rig's settings. docs/config.md describes each key."""

from datetime import date, time
from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec import Meta

from edge.config.devices import AirSettings, CameraSettings, GantrySettings, ThermalSettings
from edge.config.mqtt import Mqtt
from edge.config.scene import Scene, Section, check_name

DEFAULT_RIG = "rig"


class Schedule(Section, frozen=True, kw_only=True):
    start: time = time(7)
    end: time = time(10)
    looks: Annotated[int, Meta(ge=1, le=12)] = 4  # at each plant, as far as the window allows
    trust_clock: bool = False  # for a rig whose clock has a battery

    def __post_init__(self) -> None:
        if self.start >= self.end:
            raise ValueError("start must be before end, on the 24-hour clock")


class Archive(Section, frozen=True, kw_only=True):
    min_free_mb: Annotated[int, Meta(ge=0)] = 1000
    keep_from: date | None = None


class Alerts(Section, frozen=True, kw_only=True):
    remind_days: Annotated[int, Meta(ge=1)] = 3
    no_data_days: Annotated[int, Meta(ge=1)] = 2
    watered_hours: Annotated[float, Meta(gt=0, le=240)] = 48  # for a watered plant to recover in


class Config(Scene, frozen=True, kw_only=True):
    rig: str
    timezone: str | None = None
    schedule: Schedule = Schedule()
    state_dir: str | None = None
    report_dir: str | None = None
    models: str | None = None
    vote_days: Annotated[int, Meta(ge=1, le=60)] = 7
    alerts: Alerts = Alerts()
    archive: Archive = Archive()
    mqtt: Mqtt | None = None
    camera: CameraSettings | None = None
    thermal: ThermalSettings | None = None
    gantry: GantrySettings | None = None
    air: AirSettings | None = None

    def __post_init__(self) -> None:
        check_name(self.rig, "rig")
        try:
            self.zone()
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(
                f"timezone {self.timezone!r} is not known: use a name such as Europe/Madrid"
            ) from None

    def zone(self) -> ZoneInfo | None:
        """None stands for the system's zone."""
        return ZoneInfo(self.timezone) if self.timezone else None
