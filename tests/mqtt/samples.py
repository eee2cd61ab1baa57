"""Messages to send, and a rig's outbox to send them from."""

import contextlib
import datetime

from edge.core.payloads import Alert, Health, State, Summary
from edge.mqtt.home_assistant import announce
from edge.mqtt.one_shot import deliver
from edge.mqtt.publisher import Publisher
from edge.mqtt.topics import Topics
from edge.store import outbox
from edge.store.database import connect, transaction

RIG = "bench-1"
TOPICS = Topics(RIG)


def day(number):
    return datetime.date(2026, 9, 1) + datetime.timedelta(number - 1)


def state(plant, number, stress="none", **more):
    stressed = None if stress == "unknown" else stress != "none"
    fields = {"plant": plant, "date": day(number), "stress": stress, "reason": "why", **more}
    return TOPICS.state(State(stressed=stressed, **fields))


def alert(name, message="thirsty"):
    return TOPICS.alert(Alert(id=name, event="stressed", plant="A", date=day(1), message=message))


def summary(number):
    fields = {"plants": 1, "counts": {"none": 1}, "needs_water": [], "alerts": 0, "message": "ok"}
    return TOPICS.summary(Summary(id=f"s{number}", date=day(number), **fields))


def health(*problems):
    return TOPICS.health(
        Health(
            time=datetime.datetime(2026, 9, 1, tzinfo=datetime.UTC),
            last_round=None,
            next_round=None,
            devices={},
            disk_free_mb=1,
            clock_trusted=True,
            outbox=0,
            problems=list(problems),
        )
    )


class Rig:
    def __init__(self, folder, name=RIG):
        self.path, self.name = folder / "state.sqlite", name

    @contextlib.contextmanager
    def _db(self):
        with contextlib.closing(connect(self.path)) as db, transaction(db):
            yield db

    def put(self, *messages):
        with self._db() as db:
            outbox.put(db, messages)

    def announce(self, settings, plants, daemon=False):
        with self._db() as db:
            announce(db, self.name, settings, plants, daemon)

    def waiting(self):
        with self._db() as db:
            return outbox.waiting(db)

    def deliver(self, settings):
        deliver(self.path, self.name, settings)

    def publisher(self, settings, on_command=str):
        return Publisher(self.path, self.name, settings, on_command)
