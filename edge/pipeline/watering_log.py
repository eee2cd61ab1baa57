"""Every watering that the rig knows of: the rows of events.csv, and the `watered` commands."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from pathlib import Path

from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.core.watering import CommandedWatering
from edge.core.words import counted, some
from edge.recordings.archive.watered import WATERED_NAME, read_watered
from edge.recordings.dates import NOON
from edge.recordings.events import Events, subjects_of
from edge.store import waterings
from edge.stress.bench import Waterings
from edge.stress.grace import routine_gap

log = logging.getLogger(__name__)


class WateringLog:
    """The files are read again only when they change. A mistake in one never raises."""

    def __init__(self) -> None:
        self._stamp: object = None
        self._events = Events(None)
        self._archived: list[CommandedWatering] = []
        self._bad_rows: list[str] = []
        self._warned: str | None = None

    def refresh(self, events: Path | None) -> None:
        """`events` names events.csv, which need not exist. watered.csv lies beside it."""
        files = [events, events.with_name(WATERED_NAME)] if events else []
        stamp = [_stamp(path) for path in files]
        if stamp == self._stamp:
            return
        self._stamp, self._events, self._archived, bad_rows = stamp, Events(None), [], []
        if events is not None:
            try:
                self._events = Events(events, skip_bad_rows=True)
                bad_rows += self._events.bad_rows
            except (InputError, OSError) as error:
                bad_rows.append(str(error))
            try:
                self._archived = read_watered(files[1])
            except (InputError, OSError) as error:
                bad_rows.append(str(error))
            for path in files:  # they are published, and must read the same in a replay
                bad_rows = [text.replace(str(path), path.name) for text in bad_rows]
        self._bad_rows = bad_rows

    def for_verdicts(
        self,
        db: sqlite3.Connection,
        plants: Mapping[str, Plant],
        previous: datetime | None,
        now: datetime,
        period: timedelta,
    ) -> Waterings:
        """The waterings that affect the verdicts at `now`. The last were at `previous`."""
        day = now.date()
        first = (min(previous or now, now - period) - routine_gap(period)).date()
        logged, commanded, answers = defaultdict(list), defaultdict(list), {}
        for subject, at in self._logged(first, now):
            logged[subject].append(at)
        for plant, at, answered in sorted(self._commanded(db, first, day), key=lambda one: one.at):
            if answered != day:
                commanded[plant].append(at)
            elif now < at + period:
                answers[plant] = at

        def recent(plant: Plant) -> list[datetime]:
            rows = [at for subject in subjects_of(plant) for at in logged.get(subject, ())]
            return sorted(rows + commanded.get(plant.id, []))

        groups = {plant.group for plant in plants.values()} if logged else set()
        unknown = sorted(logged.keys() - plants.keys() - groups - {""})
        mistake = self._mistake(unknown)
        if logged or commanded:
            return Waterings(now, recent, answers, mistake)
        return Waterings(now, answers=answers, mistake=mistake)

    def _logged(self, first: date, now: datetime) -> Iterator[tuple[str, datetime]]:
        for day, rows in self._events.waterings.items():
            if first <= day <= now.date():
                for subject, clock in rows:
                    at = datetime.combine(day, NOON if clock is None else clock)
                    if clock is None or at <= now:  # a bare date counts at any hour
                        yield subject, at

    def _commanded(self, db: sqlite3.Connection, first: date, day: date) -> set[CommandedWatering]:
        return {
            one
            for one in (*waterings.relevant_to(db, first, day), *self._archived)
            if one.answers == day
            or (first <= one.at.date() <= day and (one.answers or date.min) < day)
        }

    def _mistake(self, unknown: list[str]) -> str | None:
        bad_rows = list(self._bad_rows)
        if unknown:
            names = some([repr(name[:40]) for name in unknown], 3)
            bad_rows.append(f"events.csv names {names}, but there is no such plant or group")
        if not bad_rows:
            return None
        more = f" (and {counted(len(bad_rows) - 1, 'more mistake')})" if bad_rows[1:] else ""
        sentence = f"Waterings are left out: {bad_rows[0].rstrip('.')}{more}."
        if sentence != self._warned:
            log.warning("%s", sentence)
            self._warned = sentence
        return sentence


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return path
    return path, status.st_ctime_ns, status.st_mtime_ns, status.st_size
