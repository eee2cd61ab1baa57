"""The main loop: takes a round each morning, and reports those that it missed."""

import contextlib
import logging
import sqlite3
from datetime import date, datetime, time, timedelta

from edge.core.errors import InputError
from edge.daemon import watchdog
from edge.daemon.capture_requests import CaptureRequests
from edge.daemon.clock import Clock, ClockGuard
from edge.daemon.disk_space import DiskSpace
from edge.daemon.faults import Faults
from edge.daemon.missed_days import (
    publish_unknown_states,
    report_missed_days,
    set_aside_future_days,
)
from edge.daemon.passes import Passes
from edge.daemon.refresh import refresh_bundle, refresh_report
from edge.daemon.rounds import Round
from edge.daemon.schedule import DAY, last_ended, next_day, retry_at, window
from edge.hardware.devices import Devices
from edge.mqtt.commands import Command
from edge.mqtt.publisher import Publisher
from edge.pipeline.announce import announce_bench
from edge.pipeline.commands import run_command
from edge.pipeline.pipeline import Pipeline
from edge.report.bench_map import bench_map
from edge.store import evidence, history, key_value
from edge.store.state_folder import StateFolder

SLEEP_S = 30  # the longest sleep: the watchdog is fed, and a change of the clock is seen
CLOCK_WAIT_S = 600  # the network usually sets the clock soon after a boot
HEALTH_EVERY_S = 3600
ON_HOLD = "rounds are on hold until the clock can be trusted"

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, pipeline: Pipeline, clock: Clock) -> None:
        self._pipeline, self._clock = pipeline, clock
        self._config, self._db = pipeline.config, pipeline.db
        self._state = StateFolder(self._config)
        self._guard = ClockGuard(self._config, clock, self._db)
        self._faults = Faults(self._config, self._db, clock)
        self._disk = DiskSpace(self._config, self._db, self._faults)
        self._passes = Passes(self._config, self._db)
        self._publisher: Publisher | None = None
        self._requests = CaptureRequests(self._db, self._config.rig)
        self._held_since: float | None = None
        self._prepared = self._announced = False
        self._health_due = 0.0

    def run(self) -> None:
        """Runs until a signal raises out of it."""
        with contextlib.ExitStack() as running:
            if mqtt := self._config.mqtt:
                publisher = Publisher(
                    self._state.database, self._config.rig, mqtt, self._on_command
                )
                self._publisher = running.enter_context(publisher)
            running.callback(self._fail_requests, "the rig stopped before the round was done")
            running.callback(watchdog.notify, "STOPPING=1")
            watchdog.notify("READY=1")
            schedule = self._config.schedule
            log.info(
                "Watching %d plants, daily from %s to %s",
                len(self._config.plants),
                *(f"{moment:%H:%M}" for moment in (schedule.start, schedule.end)),
            )
            while True:
                try:
                    self._step()
                except (sqlite3.OperationalError, OSError) as error:
                    log.error("Cannot store anything (%s); trying again", error)
                    self._disk.free_reserve()
                    self._fail_requests(f"the round could not be stored ({error})")
                    self._clock.wait(SLEEP_S)
                watchdog.still_alive()

    def _step(self) -> None:
        if self._held_by_clock():
            self._fail_requests(ON_HOLD)
            self._clock.wait(SLEEP_S)
            return
        if not self._prepared:
            self._prepare()
        schedule, now = self._config.schedule, self._clock.now()
        ended, done = last_ended(schedule, now), key_value.ROUND_DONE.get(self._db)
        if done is None:
            done = min(ended, history.last_judged_day(self._db) or ended)
            key_value.ROUND_DONE.put(self._db, done)
        if done < ended:
            self._end_rounds(done + DAY, ended)
        day = next_day(schedule, now, done)
        first = self._passes.next_start(day, now) or now
        opening = first - timedelta(seconds=self._devices().warm_up_seconds)
        opening = max(opening, datetime.combine(day, time.min))
        if opening <= now or self._passes.begun(day):
            self._scheduled_round(day)
        elif self._requests.arrived.is_set():
            self._prepare()
            with self._devices() as devices:
                self._requested_look(self._start_round(devices))
        elif not self._announced:
            self._publish()
        else:
            self._sleep(opening)

    def _scheduled_round(self, day: date) -> None:
        """Takes the passes that are still due, and then judges. Resumes after a restart."""
        self._prepare()
        if not self._announced:
            self._publish()
        with self._devices() as devices:
            morning = self._start_round(devices)
            self._take_passes(morning, devices, day)
            if morning.clock_was_set():
                return  # the next step works out what day it is
        self._end_rounds(day, day)

    def _take_passes(self, morning: Round, devices: Devices, day: date) -> None:
        start, end = window(self._config.schedule, day)
        passes = self._passes
        retry: datetime | None = self._clock.now()  # of what a power cut interrupted
        retries = 0
        while not morning.clock_was_set():
            now, begun = self._clock.now(), passes.begun(day)
            due = passes.next_start(day, now)
            if due and retries > 1:
                retry = None  # the next pass tries them anyway
            again = morning.incomplete_views(begun[-1]) if begun and retry and now < end else []
            wake = min(filter(None, (due, retry if again else None)), default=None)
            if wake is None:
                return
            self._wait_until(wake, morning, devices)
            if morning.clock_was_set():
                return
            now, requested = self._clock.now(), self._requests.arrived.is_set()
            # A requested look that would hold up the next pass is that pass, a little early.
            starts = due and now >= max(start, due - passes.duration if requested else due)
            if starts:
                passes.begin(now)
                morning.begin_pass()
                retries = 0
            if requested:
                self._requested_look(morning)
            elif starts:
                morning.visit(morning.views, until=end, step=watchdog.still_alive)
            else:
                morning.visit(again, until=min(due or end, end), step=watchdog.still_alive)
            if starts or not requested:
                retry, retries = retry_at(self._clock.now(), end, retries), retries + 1
            self._health_due = 0.0

    def _wait_until(self, wake: datetime, morning: Round, devices: Devices) -> None:
        """Or until a look is requested, or the clock is set."""
        while self._clock.now() < wake:
            if self._requests.arrived.is_set() or morning.clock_was_set():
                return
            if (wake - self._clock.now()).total_seconds() < devices.warm_up_seconds + 2 * SLEEP_S:
                devices.keep_warm()
            self._sleep(wake)
            watchdog.still_alive()

    def _sleep(self, until: datetime) -> None:
        self._refresh_health()
        seconds = (until - self._clock.now()).total_seconds()
        self._clock.wait(min(SLEEP_S, seconds), self._requests.arrived)

    def _end_rounds(self, first: date, last: date) -> None:
        if day := self._passes.open_day():
            self._disk.complete(day, self._clock.now().date())
        report_missed_days(self._pipeline, self._faults, first, last)
        self._publish()

    def _start_round(self, devices: Devices) -> Round:
        visits = Round(self._pipeline, devices, self._clock, self._faults, self._disk)
        devices.warm_up()
        return visits

    def _requested_look(self, visits: Round) -> None:
        self._requests.take()
        visits.visit(visits.views, step=watchdog.still_alive)
        if visits.clock_was_set():
            self._requests.answer("the clock was set during the round: ask again", ok=False)
            return
        self._judge(requested=True)
        summary = history.summary_on(self._db, visits.day)
        if summary and not visits.problem:
            self._requests.answer(summary.message, ok=True)
        else:
            self._requests.answer(f"the round gave no usable frame: {visits.problem}", ok=False)
        self._publish()

    def _devices(self) -> Devices:
        return Devices(
            self._config,
            self._state.path,
            self._clock.now,
            tick=watchdog.still_alive,
            sleep=self._clock.wait,
        )

    def _held_by_clock(self) -> bool:
        today = self._clock.now().date()
        if self._clock.synchronised_boot() is not None and (
            kept := set_aside_future_days(self._db, self._state.path, today)
        ):
            log.warning("Days after %s came from a wrong clock; they are kept in %s", today, kept)
            self._announced = False
        if (reason := self._guard.hold_reason()) is None:
            self._held_since = None
            warning = "the network has never set the clock: check it, then set schedule.trust_clock"
            self._faults.set("clock", None if self._guard.trusted() else warning, "clock_untrusted")
            return False
        if self._held_since is None:
            self._held_since = self._clock.uptime()
            log.info("Waiting, as %s", reason)
        elif self._clock.uptime() - self._held_since >= CLOCK_WAIT_S:
            self._faults.set("clock", f"rounds are on hold, as {reason}", "clock_untrusted")
            publish_unknown_states(self._db, self._config)
            self._announced = False
            self._refresh_health()
        return True

    def _prepare(self) -> None:
        today = self._clock.now().date()
        self._disk.make_room(today)
        evidence.prune(self._db, today)
        refresh_bundle(self._pipeline, self._faults)
        self._prepared = True

    def _judge(self, *, requested: bool = False) -> None:
        """A day's verdict waits for the end of its round, unless a look was requested."""
        waiting = None if requested else self._passes.open_day()
        for day in self._pipeline.unjudged_days():
            if waiting and day >= waiting:
                break
            log.info("%s: %s", day, self._pipeline.judge(day).summary.message)
            watchdog.still_alive()

    def _publish(self) -> None:
        """Judge what is new, and bring the broker and the report up to date."""
        self._judge()
        announce_bench(self._db, self._config, bench_map, daemon=True)
        self._announced, self._health_due = True, 0.0
        self._refresh_health()
        refresh_report(self._pipeline, self._faults)

    def _refresh_health(self) -> None:
        if self._publisher:
            self._faults.set("broker", self._publisher.problem)
        if self._faults.changed or self._clock.uptime() >= self._health_due:
            self._health_due = self._clock.uptime() + HEALTH_EVERY_S
            trusted = self._held_since is None and self._guard.trusted()
            self._faults.publish_health(self._next_look(), clock_trusted=trusted)
            if self._publisher:
                self._publisher.wake()

    def _next_look(self) -> datetime | None:
        now = self._clock.now()
        day = next_day(self._config.schedule, now, key_value.ROUND_DONE.get(self._db) or date.min)
        return self._passes.next_start(day, now) or self._passes.next_start(day + DAY, now)

    def _fail_requests(self, why: str) -> None:
        with contextlib.suppress(sqlite3.OperationalError, OSError):  # the disk may still be full
            self._requests.refuse_all(why)

    def _on_command(self, command: Command) -> str:
        """Runs on the publisher's thread."""
        if command.command != "capture":
            with contextlib.closing(self._state.connect()) as db:
                return run_command(db, self._config, command, self._clock.now())
        if self._held_since is not None:
            raise InputError(ON_HOLD)
        self._requests.add(command.id)
        return "A round is starting."
