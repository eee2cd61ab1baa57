"""The `watered` command: logs a watering, and takes the plants off the list at once."""

import sqlite3
from collections.abc import Mapping, Sequence
from datetime import date, datetime

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.core.watering import CommandedWatering
from edge.core.words import counted, some
from edge.mqtt.topics import Topics
from edge.recordings.archive.watered import WATERED_NAME, append_watered
from edge.store import history, outbox, verdicts, waterings
from edge.store.database import transaction
from edge.store.state_folder import StateFolder
from edge.stress.bench import just_watered
from edge.stress.summary import summarise_again


def log_watering(
    db: sqlite3.Connection,
    config: Config,
    now: datetime,
    names: Sequence[str],
    groups: Sequence[str] = (),
) -> str:
    """Each of `names` is a plant, or else a group, or else `all`."""
    with transaction(db):
        known = {plant.id: plant for plant in config.plants} or history.plants(db)
        watered = _chosen(known, names, groups)
        day = history.last_judged_day(db)
        rows = [CommandedWatering(name, now, day) for name in watered]
        waterings.add(db, rows)
        cleared = _clear_needs_water(db, config, day, set(watered), now) if day else 0
        answer = f"Logged the watering of {some(watered)}."
        if cleared:
            answer += f" Taken off the list: {counted(cleared, 'thirsty plant')}."
        try:  # inside the transaction, which keeps two commands from writing at once
            append_watered(StateFolder(config).archive / WATERED_NAME, rows)
        except OSError as error:
            answer += f" The archive lacks it, as {WATERED_NAME} was not written: {error.strerror}."
    return answer


def _chosen(known: Mapping[str, Plant], names: Sequence[str], groups: Sequence[str]) -> list[str]:
    chosen = {name for name in names if name in known}
    for name in (*(name for name in names if name not in known), *groups):
        members = [plant.id for plant in known.values() if name and plant.group == name]
        if not members and name.lower() == "all":
            members = list(known)
        if not members:
            raise InputError(
                f"there is no plant or group {name[:70]!r}, so nothing was logged: "
                "edge-rig status lists the plants"
            )
        chosen.update(members)
    return sorted(chosen)


def _clear_needs_water(
    db: sqlite3.Connection, config: Config, day: date, watered: set[str], now: datetime
) -> int:
    before = history.states_on(db, day)
    after = [just_watered(state, now) if state.plant in watered else state for state in before]
    changed = [new for old, new in zip(before, after, strict=True) if new != old]
    if changed and (summary := history.summary_on(db, day)):
        summary = summarise_again(config.rig, summary, after, history.alerts_between(db, day, day))
        verdicts.save_states(db, changed)
        verdicts.save_summary(db, summary)
        if config.mqtt:
            topics = Topics(config.rig)
            outbox.put(db, [*map(topics.state, changed), topics.summary(summary)])
    return sum(bool(state.needs_water) for state in before if state.plant in watered)
