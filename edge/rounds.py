"""One morning's visits to the plants."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from edge.clock import Clock
from edge.faults import Faults
from edge.hardware.devices import NAMES, Devices
from edge.hardware.exposure import Exposure
from edge.observation import Observation
from edge.payloads import RigEvent
from edge.pipeline import Pipeline
from edge.schedule import visiting_order
from edge.storage import Storage
from edge.store import history
from edge.thrift import give_back_memory
from edge.vision.agreement import AlignmentPrior
from edge.vision.observe import observe_safely
from edge.vision.photo import photo_side

CLOCK_STEP_S = 120
FAILURES_BEFORE_ALERT = 3  # a device that answers after being reopened is not news
TRIES_FOR_SECOND_FRAME = 2  # with working cameras and one good frame, more would not help
_EVENTS: dict[str, RigEvent] = {
    "camera": "camera_dead",
    "thermal": "camera_dead",
    "gantry": "gantry_fault",
}


class Round:
    def __init__(
        self,
        pipeline: Pipeline,
        devices: Devices,
        clock: Clock,
        faults: Faults,
        storage: Storage | None,
    ) -> None:
        self._pipeline, self._devices, self._clock = pipeline, devices, clock
        self._faults, self._storage = faults, storage
        self._config = pipeline.config
        self._plants = self._config.views()
        self._offset = clock.offset()
        self._prior = AlignmentPrior()
        self._failures: Counter[str] = Counter()
        self._archived: dict[str, int] = {}
        self._half_seen: Counter[str] = Counter()
        self.day = clock.now().date()
        self.views = visiting_order(self._plants, self._config.rig, self.day)
        self.usable = False

    def clock_was_set(self) -> bool:
        return abs(self._clock.offset() - self._offset) > CLOCK_STEP_S

    def owed(self, since: datetime) -> list[str]:
        """The views with a plant that still lacks a frame. Read from the store, to outlive us."""
        today = history.observations_on(self._pipeline.db, self.day)

        def settled(seen: Observation | None) -> bool:
            if seen is None or seen.taken < since:
                return False
            return "empty" in seen.flags or not seen.problems

        return [
            view
            for view in self.views
            if self._half_seen[view] < TRIES_FOR_SECOND_FRAME
            and not all(settled(today.get(plant.id)) for plant in self._plants[view])
        ]

    def visit(
        self,
        views: Sequence[str],
        until: datetime = datetime.max,
        step: Callable[[], None] = lambda: None,
    ) -> None:
        last: Exposure | None = None
        for view in views:
            if self._clock.now() >= until:
                break
            last = self._devices.shoot(view, self._plants[view])
            if view == views[-1]:  # on a fixed rig, before the one large picture is analysed
                self._devices.close_camera()
            if self.clock_was_set() or last.taken.date() != self.day:
                break
            self._failures = Counter({role: self._failures[role] + 1 for role in last.faults})
            self._take(view, last)
            give_back_memory()
            step()
        self._devices.park()
        if last:
            self._report_devices(last)

    def _take(self, view: str, exposure: Exposure) -> None:
        config, plants = self._config, self._plants[view]
        capture = exposure.capture(view, photo_side(plants, config))
        seen = observe_safely(capture, plants, config, self._prior.value)
        self._prior.learn(seen.alignment)
        kept = self._pipeline.keep(view, [self._pipeline.prepare(one) for one in seen.sightings])
        evidence = sum(one.has_photo + one.has_thermal for one in kept)
        self.usable |= evidence > 0
        if not exposure.faults and all(one.has_photo or one.has_thermal for one in kept):
            self._half_seen[view] += 1
        # Rejected frames are archived too, but a retry only if it brings more.
        has_frame = capture.photo or capture.thermal
        if self._storage and has_frame and evidence > self._archived.get(view, -1):
            self._archived[view] = evidence
            self._storage.archive(view, exposure)

    def _report_devices(self, last: Exposure) -> None:
        for role in NAMES:
            if role in last.faults:
                dead = self._failures[role] >= FAILURES_BEFORE_ALERT
                problem = f"{last.faults[role]}: {last.cures[role]}"
                self._faults.set(role, problem, _EVENTS.get(role) if dead else None)
            elif "gantry" not in last.faults:  # otherwise the others were never tried
                self._faults.set(role, None)
