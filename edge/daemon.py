"""Keeps the schedule for a season: one round each morning, and the truth about those it missed."""

import contextlib
import logging
import sqlite3
import threading
from datetime import date, datetime, timedelta

from edge import watchdog
from edge.chores import renew_bundle, renew_report
from edge.clock import Clock, ClockGuard
from edge.errors import InputError
from edge.faults import Faults
from edge.gaps import close_gap, doubt_states, rewind_to
from edge.grower_commands import obey
from edge.hardware.devices import Devices
from edge.mqtt.commands import Command
from edge.mqtt.publisher import Publisher
from edge.pipeline import Pipeline
from edge.rounds import Round
from edge.schedule import DAY, last_ended, next_day, retry_at, window
from edge.state_folder import StateFolder
from edge.storage import Storage
from edge.store import evidence, history, notes
from edge.thrift import give_back_memory
from edge.vision.segment import load_segmenter

NAP_S = 30  # the longest sleep: the watchdog is fed, and a change of the clock is seen
CLOCK_PATIENCE_S = 600  # the network usually sets the clock soon after a boot
HEALTH_EVERY_S = 3600

log = logging.getLogger(__name__)


class Daemon:
    def __init__(self, pipeline: Pipeline, clock: Clock) -> None:
        self._pipeline, self._clock = pipeline, clock
        self._config, self._db = pipeline.config, pipeline.db
        self._state = StateFolder(self._config)
        self._guard = ClockGuard(self._config, clock, self._db)
        self._faults = Faults(pipeline, clock)
        self._storage = Storage(self._config, self._faults)
        self._publisher: Publisher | None = None
        self._capture_now = threading.Event()
        self._held_since: float | None = None
        self._prepared = self._announced = False
        self._health_due = 0.0

    def run(self) -> None:
        """Runs until a signal raises out of it."""
        with contextlib.ExitStack() as running:
            if mqtt := self._config.mqtt:
                publisher = Publisher(self._state.database, self._config.rig, mqtt, self._obey)
                self._publisher = running.enter_context(publisher)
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
                    self._turn()
                except (sqlite3.OperationalError, OSError) as error:
                    log.error("Cannot store anything (%s); trying again", error)
                    self._storage.spend_reserve()
                    self._clock.wait(NAP_S)
                watchdog.still_alive()

    def _turn(self) -> None:
        if self._held_by_clock():
            self._clock.wait(NAP_S)
            return
        if not self._prepared:
            self._prepare()
        schedule, now = self._config.schedule, self._clock.now()
        ended, done = last_ended(schedule, now), notes.ROUND_DONE.get(self._db)
        if done is None:
            done = min(ended, history.last_judged_day(self._db) or ended)
            notes.ROUND_DONE.put(self._db, done)
        if done < ended:
            close_gap(self._pipeline, self._faults, done + DAY, ended)
            self._publish()
        start, end = window(schedule, next_day(schedule, now, done))
        warm_up = timedelta(seconds=self._devices().warm_up_seconds)
        if max(start - warm_up, datetime.combine(start, datetime.min.time())) <= now:
            self._scheduled_round(start, end)
        elif self._capture_now.is_set():
            self._asked_round()
        elif not self._announced:
            self._publish()
        else:
            self._keep_house()
            self._clock.wait(min(NAP_S, (start - now).total_seconds()), self._capture_now)

    def _scheduled_round(self, start: datetime, end: datetime) -> None:
        self._prepare()
        with self._devices() as devices:
            morning = Round(self._pipeline, devices, self._clock, self._faults, self._storage)
            devices.warm_up()
            due: datetime | None = start
            retries = 0
            while due and (owed := morning.owed(start)):
                while self._clock.now() < due and not morning.clock_was_set():
                    self._clock.wait(min(NAP_S, (due - self._clock.now()).total_seconds()))
                    watchdog.still_alive()
                    if self._capture_now.is_set():
                        owed = morning.views
                        break
                if morning.clock_was_set():
                    return  # the next turn sorts out what day it is
                self._capture_now.clear()
                morning.visit(owed, until=end, step=watchdog.still_alive)
                if morning.clock_was_set():
                    return
                due, retries = retry_at(self._clock.now(), end, retries), retries + 1
                if due and morning.owed(start):  # the other plants' news must not wait for these
                    self._publish()
        self._judge()
        close_gap(self._pipeline, self._faults, start.date(), start.date())
        self._publish()

    def _asked_round(self) -> None:
        self._capture_now.clear()
        self._prepare()
        with self._devices() as devices:
            asked = Round(self._pipeline, devices, self._clock, self._faults, self._storage)
            devices.warm_up()
            asked.visit(asked.views, step=watchdog.still_alive)
        self._publish()

    def _devices(self) -> Devices:
        return Devices(
            self._config, self._clock.now, tick=watchdog.still_alive, sleep=self._clock.wait
        )

    def _held_by_clock(self) -> bool:
        today = self._clock.now().date()
        if self._clock.synchronised_boot() is not None and (
            kept := rewind_to(self._pipeline, today)
        ):
            log.warning("Days after %s came from a wrong clock; they are kept in %s", today, kept)
            self._announced = False
        if (objection := self._guard.objection()) is None:
            self._held_since = None
            doubt = "the network has never set the clock: check it, then set schedule.trust_clock"
            self._faults.set("clock", None if self._guard.trusted() else doubt, "clock_untrusted")
            return False
        if self._held_since is None:
            self._held_since = self._clock.uptime()
            log.info("Waiting, as %s", objection)
        elif self._clock.uptime() - self._held_since >= CLOCK_PATIENCE_S:
            self._faults.set("clock", f"rounds are on hold, as {objection}", "clock_untrusted")
            doubt_states(self._pipeline)
            self._announced = False
            self._keep_house()
        return True

    def _prepare(self) -> None:
        today = self._clock.now().date()
        self._storage.make_room(today)
        evidence.prune(self._db, today)
        renew_bundle(self._pipeline, self._faults)
        self._prepared = True

    def _judge(self) -> None:
        for day in self._pipeline.unjudged_days():
            log.info("%s: %s", day, self._pipeline.judge(day).summary.message)
            watchdog.still_alive()

    def _publish(self) -> None:
        """Judge what is new, and bring the broker and the report up to date."""
        self._judge()
        self._pipeline.announce(daemon=True)
        self._announced, self._health_due = True, 0.0
        self._keep_house()
        renew_report(self._pipeline, self._faults)
        load_segmenter(self._config.segmenter).rest()
        give_back_memory()

    def _keep_house(self) -> None:
        if self._publisher:
            self._faults.set("broker", self._publisher.problem)
        if self._faults.changed or self._clock.uptime() >= self._health_due:
            self._health_due = self._clock.uptime() + HEALTH_EVERY_S
            schedule = self._config.schedule
            day = next_day(schedule, self._clock.now(), notes.ROUND_DONE.get(self._db) or date.min)
            trusted = self._held_since is None and self._guard.trusted()
            self._faults.publish_health(window(schedule, day)[0], clock_trusted=trusted)
            if self._publisher:
                self._publisher.wake()

    def _obey(self, command: Command) -> str:
        """Runs on the publisher's thread."""
        if command.command != "capture":
            with contextlib.closing(self._state.connect()) as db:
                return obey(db, self._config, command, self._clock.now())
        if self._held_since is not None:
            raise InputError("rounds are on hold until the clock can be trusted")
        self._capture_now.set()
        return "A round is starting."
