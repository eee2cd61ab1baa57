"""One morning's visits to the plants."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime
from statistics import fmean

from edge.core.observation import Observation
from edge.core.payloads import RigEvent
from edge.daemon.clock import Clock
from edge.daemon.disk_space import DiskSpace
from edge.daemon.faults import Faults
from edge.daemon.schedule import visiting_order
from edge.hardware.devices import NAMES, Devices
from edge.hardware.exposure import Exposure
from edge.pipeline.pipeline import Pipeline
from edge.recordings.archive.sidecar import LookContext
from edge.store import history, key_value
from edge.vision.agreement import LearnedAlignment
from edge.vision.observe import observe_safely
from edge.vision.photo import photo_side

CLOCK_STEP_S = 120
FAILURES_BEFORE_ALERT = 3  # a device that answers after being reopened needs no alert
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
        disk: DiskSpace | None,
    ) -> None:
        self._pipeline, self._devices, self._clock = pipeline, devices, clock
        self._faults, self._disk = faults, disk
        self._config = pipeline.config
        self._plants = self._config.views()
        self._offset = clock.offset()
        self._failures: Counter[str] = Counter()
        self._partial_looks: Counter[str] = Counter()
        self.day = clock.now().date()
        self.views = visiting_order(self._plants, self._config.rig, self.day)
        self.problem: str | None = None  # why the latest visits gave no usable frame at all

    def clock_was_set(self) -> bool:
        return abs(self._clock.offset() - self._offset) > CLOCK_STEP_S

    def begin_pass(self) -> None:
        self._partial_looks.clear()

    def incomplete_views(self, since: datetime) -> list[str]:
        """The views with a plant that still lacks a frame. From the store, to outlast a restart."""
        complete = {
            seen.plant
            for seen in history.looks_on(self._pipeline.db, self.day)
            if seen.taken >= since and ("empty" in seen.flags or not seen.problems)
        }
        return [
            view
            for view in self.views
            if self._partial_looks[view] < TRIES_FOR_SECOND_FRAME
            and not all(plant.id in complete for plant in self._plants[view])
        ]

    def visit(
        self,
        views: Sequence[str],
        until: datetime | None = None,
        step: Callable[[], None] = lambda: None,
    ) -> None:
        """With no `until` the look was requested: no window applies, and its frames are kept."""
        last: Exposure | None = None
        kept: list[Observation] = []
        seconds = []
        for view in views:
            began = self._clock.uptime()
            if self._unused_second(view) >= (until or datetime.max):
                break
            last = self._devices.shoot(view, self._plants[view])
            late = last.taken > (until or datetime.max)  # the gantry took its time
            if late or self.clock_was_set() or last.taken.date() != self.day:
                break
            self._failures = Counter({role: self._failures[role] + 1 for role in last.faults})
            kept += self._take(view, last, scheduled=until is not None)
            step()
            if not last.faults.keys() - {"air"}:  # a fault takes no time, or a whole timeout
                seconds.append(self._clock.uptime() - began)
        self._devices.close_camera()
        self._devices.park()
        if last:
            self._report_devices(last)
        if 2 * len(seconds) > len(self.views):
            key_value.VIEW_SECONDS.put(self._pipeline.db, fmean(seconds))
        problems = (problem for seen in kept for problem in seen.problems)
        usable = any(seen.has_photo or seen.has_thermal for seen in kept)
        self.problem = None if usable else next(problems, "no plant was visited")

    def _unused_second(self, view: str) -> datetime:
        """Waits for a second with no look in it yet, as the time identifies looks and files."""
        db, plants = self._pipeline.db, self._plants[view]
        looks = (history.plant_looks(db, plant.id, [self.day]) for plant in plants)
        used = {seen.taken for own in looks for seen in own}
        while (now := self._clock.now()) in used:
            self._clock.wait(1)
        return now

    def _take(self, view: str, exposure: Exposure, *, scheduled: bool) -> list[Observation]:
        config, plants, db = self._config, self._plants[view], self._pipeline.db
        capture = exposure.capture(view, photo_side(plants, config))
        learned = key_value.LEARNED_ALIGNMENT.get(db) or LearnedAlignment()
        seen = observe_safely(capture, plants, config, learned.alignment)
        kept = self._pipeline.record(view, seen.looks)
        key_value.LEARNED_ALIGNMENT.put(db, learned.after(seen.alignment))
        if not exposure.faults and all(one.has_photo or one.has_thermal for one in kept):
            self._partial_looks[view] += 1
        if self._disk:
            look = LookContext(
                scheduled=scheduled,
                prior=learned.alignment,
                photo_problem=capture.photo_problem,
                thermal_problem=capture.thermal_problem,
            )
            self._disk.archive(view, exposure, look)
        return kept

    def _report_devices(self, last: Exposure) -> None:
        for role in NAMES:
            if role in last.faults:
                dead = self._failures[role] >= FAILURES_BEFORE_ALERT
                problem = f"{last.faults[role]}: {last.remedies[role]}"
                self._faults.set(role, problem, _EVENTS.get(role) if dead else None)
            elif "gantry" not in last.faults:  # otherwise the others were never tried
                self._faults.set(role, None)
