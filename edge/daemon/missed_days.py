"""Handles days that the rig missed, or dated with a wrong clock."""

import logging
import sqlite3
from datetime import date, timedelta
from pathlib import Path

from edge.config.rig import Config
from edge.daemon.faults import Faults
from edge.daemon.schedule import DAY
from edge.mqtt.topics import Topics
from edge.pipeline.pipeline import Pipeline
from edge.store import evidence, history, key_value, outbox, verdicts
from edge.store.database import copy_database, transaction
from edge.stress.bench import unknown_state

LONGEST_GAP = timedelta(days=60)  # beyond this the rig was put away, and one alert says enough

log = logging.getLogger(__name__)


def report_missed_days(pipeline: Pipeline, faults: Faults, first: date, last: date) -> None:
    """End these days' rounds. Each plant that was never visited is reported, not made up."""
    db, plants = pipeline.db, pipeline.config.plants
    days = [last - back * DAY for back in range(min(last - first, LONGEST_GAP).days + 1)][::-1]
    for day in days:
        if history.summary_on(db, day) is None:
            with transaction(db):
                evidence.mark_unjudged(db, day)
        for unjudged in pipeline.unjudged_days():
            if unjudged <= last:
                log.info("%s: %s", unjudged, pipeline.judge(unjudged).summary.message)
    unseen = {}
    for day in days:
        seen = history.observations_on(db, day)
        if count := sum(plant.id not in seen for plant in plants):
            unseen[day] = count
    with transaction(db):
        if unseen:
            faults.alert("missed_round", "round", max(unseen), _missed(unseen, first, len(plants)))
        key_value.ROUND_DONE.put(db, last)


def _missed(unseen: dict[date, int], first: date, plants: int) -> str:
    day = max(unseen)
    if len(unseen) > 1:
        since = min(unseen) if day - first <= LONGEST_GAP else first
        return f"the rounds from {since} to {day} were missed: was the rig off?"
    if unseen[day] == plants:
        return f"the round of {day} was missed: was the rig off?"
    return f"the round of {day} did not reach {unseen[day]} of {plants} plants in time"


def publish_unknown_states(db: sqlite3.Connection, config: Config) -> None:
    """With no clock to age them by, the published states may be any number of days old."""
    if not config.mqtt:
        return
    why = "rounds are on hold until the clock is right", "reconnect the network, or set the clock"
    with transaction(db):
        states = [unknown_state(old.plant, old.date, *why) for old in history.latest_states(db)]
        outbox.put(db, map(Topics(config.rig).state, states))


def set_aside_future_days(db: sqlite3.Connection, folder: Path, today: date) -> Path | None:
    """Set aside days that lie in the future of a clock known to be right. Returns the copy."""
    last = history.last_judged_day(db)
    if last is None or last <= today + DAY:  # a change of time zone can account for one day
        return None
    copy = folder / f"wrong-clock-{last}-{len(list(folder.glob('wrong-clock-*')))}.sqlite"
    copy_database(db, copy)
    with transaction(db):
        verdicts.forget_after(db, today)
        key_value.ROUND_DONE.clear(db)
        key_value.PASSES.clear(db)
        key_value.JUDGE_FROM.clear(db)
    return copy
