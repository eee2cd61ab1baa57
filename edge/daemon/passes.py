"""The passes of a morning's round, as the store remembers them across a power cut."""

import sqlite3
from datetime import date, datetime, timedelta

from edge.config.rig import Config
from edge.daemon.schedule import plan_passes
from edge.store import key_value

UNMEASURED_VIEW_S = 90.0  # slow for any gantry, so that a first pass ends inside the window


class Passes:
    def __init__(self, config: Config, db: sqlite3.Connection) -> None:
        self._schedule, self._views, self._db = config.schedule, len(config.views()), db

    @property
    def duration(self) -> timedelta:
        seconds = key_value.VIEW_SECONDS.get(self._db)
        return self._views * timedelta(seconds=UNMEASURED_VIEW_S if seconds is None else seconds)

    def begun(self, day: date) -> list[datetime]:
        return [start for start in key_value.PASSES.get(self._db) or () if start.date() == day]

    def begin(self, now: datetime) -> None:
        key_value.PASSES.put(self._db, [*self.begun(now.date()), now])

    def next_start(self, day: date, now: datetime) -> datetime | None:
        planned = plan_passes(self._schedule, day, now, self.duration, self.begun(day))
        return planned[0] if planned else None

    def open_day(self) -> date | None:
        """The day of a round that has begun and not ended."""
        begun, done = key_value.PASSES.get(self._db), key_value.ROUND_DONE.get(self._db) or date.min
        return begun[0].date() if begun and begun[0].date() > done else None
