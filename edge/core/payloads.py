"""The JSON that subscribers receive. Every key is always present, null where there is no value."""

import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from edge.core.observation import Flag
from edge.core.verdict import Method, Stress

PlantEvent = Literal["stressed", "worsened", "recovered", "reminder", "no_data", "not_recovering"]
RigEvent = Literal[
    "missed_round",
    "camera_dead",
    "gantry_fault",
    "disk_low",
    "clock_untrusted",
    "references_dry",
    "models_unusable",
]


class State(Struct, frozen=True, kw_only=True):
    """One plant on one day."""

    plant: str
    date: datetime.date
    stress: Stress
    stressed: Annotated[bool | None, Meta(description="Null when the stress is unknown")]
    label: Annotated[str | None, Meta(description="The bundle's winning class")] = None
    confidence: Annotated[float | None, Meta(description="How sure it is, from 0 to 1")] = None
    method: Method | None = None
    reason: Annotated[str, Meta(description="Why, in words")]
    days: Annotated[int, Meta(description="Days of evidence behind the verdict")] = 0
    votes: dict[str, float] | None = None
    canopy_c: float | None = None
    cover: Annotated[float | None, Meta(description="The plant's share of the photo")] = None
    above_bench_c: Annotated[float | None, Meta(description="Against the day's median")] = None
    above_reference_c: float | None = None
    growth_vs_reference: Annotated[float | None, Meta(description="1 is the same rate")] = None
    cwsi: float | None = None
    ig: float | None = None
    vpd_kpa: float | None = None
    reference: Annotated[bool, Meta(description="Whether this is a reference plant")] = False
    flags: tuple[Flag, ...] = ()
    since: Annotated[datetime.date | None, Meta(description="This level's first day")] = None
    next_step: Annotated[str | None, Meta(description="What to do about an unknown")] = None
    needs_water: Annotated[
        bool | None, Meta(description="Stressed and not just watered; null when unknown")
    ] = None
    watered: Annotated[
        datetime.datetime | None,
        Meta(description="The watering that keeps it off the list, on the rig's wall clock"),
    ] = None

    def __post_init__(self) -> None:
        if self.needs_water is None:  # as in states stored before waterings counted
            force_setattr(self, "needs_water", self.stressed)

    @property
    def measured(self) -> bool:
        return not (self.cover is None and self.canopy_c is None and self.cwsi is None)


class Alert(Struct, frozen=True, kw_only=True):
    """A change worth telling someone."""

    id: Annotated[str, Meta(description="Stable: drop a repeat of it")]
    event: PlantEvent | RigEvent
    plant: Annotated[str | None, Meta(description="Null for the rig's own faults")]
    date: datetime.date
    stress: Stress | None = None
    message: str


class Summary(Struct, frozen=True, kw_only=True):
    """The whole bench after a round."""

    id: Annotated[str, Meta(description="Stable: drop a repeat of it")]
    date: datetime.date
    plants: int
    counts: dict[Stress, int]
    needs_water: Annotated[list[str], Meta(description="Plant ids, worst first")]
    alerts: Annotated[int, Meta(description="Alerts raised by this day's verdicts")]
    message: str
    problems: Annotated[list[str], Meta(description="The bench's lasting faults")] = []


class Health(Struct, frozen=True, kw_only=True):
    """The rig itself."""

    time: Annotated[datetime.datetime, Meta(description="When this was written")]
    last_round: datetime.date | None
    next_round: datetime.datetime | None
    devices: Annotated[dict[str, str], Meta(description="'ok', or the device's last fault")]
    disk_free_mb: int
    clock_trusted: bool
    outbox: Annotated[int, Meta(description="Messages that the broker has not yet accepted")]
    problems: Annotated[list[str], Meta(description="Empty when all is well")]
