"""Starts a plant afresh, as when its pot gets a new plant. Its past stays in the export."""

import sqlite3
from collections.abc import Sequence

from edge.config.rig import Config
from edge.core.errors import InputError
from edge.mqtt.topics import Topics
from edge.store import history, outbox, verdicts
from edge.store.database import transaction
from edge.stress.bench import reset_state


def reset_plants(db: sqlite3.Connection, config: Config, names: Sequence[str]) -> str:
    with transaction(db):
        day, known = history.last_judged_day(db), history.plants(db)
        if day is None:
            raise InputError("no plant has been judged yet, so there is nothing to reset")
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"there is no plant {unknown[0][:70]!r}: edge-rig status lists them")
        states = [reset_state(name, day) for name in names]
        for name in names:
            verdicts.add_reset(db, name, day)
        verdicts.save_states(db, states)
        if config.mqtt:
            outbox.put(db, map(Topics(config.rig).state, states))
    return f"Reset {', '.join(names)}: days up to {day} no longer count."
