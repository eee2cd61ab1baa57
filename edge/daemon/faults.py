"""The rig's own faults, as alerts and as the health message."""

import logging
import shutil
import sqlite3
from datetime import date, datetime

from edge.config.rig import Config
from edge.core.payloads import Alert, Health, RigEvent
from edge.daemon.clock import Clock
from edge.hardware.devices import NAMES
from edge.mqtt.topics import Topics
from edge.store import history, key_value, outbox, verdicts
from edge.store.database import transaction
from edge.store.state_folder import StateFolder

log = logging.getLogger(__name__)


class Faults:
    """A lasting fault alerts when it begins and every few days after, across restarts."""

    def __init__(self, config: Config, db: sqlite3.Connection, clock: Clock) -> None:
        self._config, self._db, self._clock = config, db, clock
        self._topics = Topics(self._config.rig)
        self.changed = False  # since the last health message

    def set(self, name: str, problem: str | None, event: RigEvent | None = None) -> None:
        """Record a fault's present state. With no `event` it shows in the health message only."""
        today = self._clock.now().date()
        faults = key_value.FAULTS.get(self._db) or {}
        known = faults.get(name)
        if problem is None:
            if faults.pop(name, None):
                key_value.FAULTS.put(self._db, faults)
                self.changed = True
            return
        alerted = known.alerted if known else None
        due = event and (
            alerted is None or abs((today - alerted).days) >= self._config.alerts.remind_days
        )
        faults[name] = key_value.Fault(problem, today if due else alerted)
        if faults[name] == known:
            return
        self.changed = True
        log.warning("%s", _sentence(problem))
        with transaction(self._db):
            key_value.FAULTS.put(self._db, faults)
            if event and due:
                self.alert(event, name, today, problem)

    def alert(self, event: RigEvent, subject: str, day: date, problem: str) -> None:
        """Call inside a transaction."""
        name = f"{self._config.rig}/{day}/{event}/{subject}"
        alert = Alert(id=name, event=event, plant=None, date=day, message=_sentence(problem))
        verdicts.save_alerts(self._db, [alert])
        if self._config.mqtt:
            outbox.put(self._db, [self._topics.alert(alert)])

    def publish_health(self, next_round: datetime | None, *, clock_trusted: bool) -> None:
        faults = key_value.FAULTS.get(self._db) or {}
        folder = StateFolder(self._config).path
        day = history.last_judged_day(self._db)
        summary = history.summary_on(self._db, day) if day else None
        health = Health(
            time=self._clock.zoned(),
            last_round=history.last_observed_day(self._db),
            next_round=next_round and self._clock.localised(next_round),
            devices={
                role: faults[role].problem if role in faults else "ok"
                for role in NAMES
                if getattr(self._config, role)
            },
            disk_free_mb=shutil.disk_usage(folder if folder.exists() else ".").free // 1_000_000,
            clock_trusted=clock_trusted,
            outbox=outbox.waiting(self._db),
            problems=[
                *(summary.problems if summary else ()),
                *(fault.problem for fault in faults.values()),
            ],
        )
        with transaction(self._db):
            key_value.HEALTH.put(self._db, health)
            if self._config.mqtt:
                outbox.put(self._db, [self._topics.health(health)])
        self.changed = False


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
