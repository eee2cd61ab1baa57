"""Queues whatever the broker lacks of the bench as it stands now."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.payloads import State
from edge.mqtt.home_assistant import announce
from edge.mqtt.topics import Topics
from edge.store import history, key_value, outbox
from edge.store.database import transaction


def announce_bench(
    db: sqlite3.Connection,
    config: Config,
    draw_map: Callable[[Sequence[State], Mapping[str, Plant]], bytes],
    *,
    daemon: bool = False,
) -> None:
    if config.mqtt is None:
        return
    topics = Topics(config.rig)
    with transaction(db):
        key_value.PLANTS.put(db, list(config.plants))
        plants, states = history.plants(db), history.latest_states(db)
        announce(db, config.rig, config.mqtt, list(plants), daemon=daemon)
        for state in states:
            outbox.put(db, [topics.state(state)])
            if photo := history.pictures(db, state.plant, state.date)[0]:
                outbox.put(db, [topics.image(state.plant, state.date, photo)])
        if states:
            day = max(state.date for state in states)
            outbox.put(db, [topics.bench_image(day, draw_map(states, plants))])
