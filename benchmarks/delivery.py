"""Nothing is lost or counted twice: simulated observations, the real pipeline, a real Mosquitto.

python -m benchmarks.delivery [--kills 200]
"""

import argparse
import contextlib
import dataclasses
import functools
import itertools
import json
import multiprocessing
import random
import signal
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

from edge.config.rig import Config
from edge.core.errors import NotDeliveredError
from edge.core.frames import PlantFrames
from edge.core.verdict import LEVELS, Verdict
from edge.mqtt.one_shot import deliver
from edge.mqtt.publisher import Publisher
from edge.mqtt.topics import Topics
from edge.pipeline.announce import announce_bench
from edge.pipeline.pipeline import Pipeline
from edge.report.bench_map import bench_map
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.store import history, outbox
from edge.store.database import connect, transaction
from edge.stress.models.vote import Ballot
from edge.vision.observe import PlantLook
from tests.broker import Broker, until

PICTURE_BYTES = 8000
LONGEST_LIFE_S = 0.6


class CountingBundle:
    """Stands in for the networks: one vote a day, and a verdict that changes every third day."""

    id, history_days = "counting", 1

    def encode(self, observation, frames):
        return b"."

    def classify(self, history):
        return Ballot(shares={"one": (1.0,)})

    def vote(self, ballots, day, window_days):
        votes = {"cast": sum(ballot.shares["one"][0] for ballot in ballots.values())}
        stress = LEVELS[day.toordinal() // 3 % len(LEVELS)]
        return Verdict(stress=stress, reason="it is its turn", method="models", votes=votes)


@functools.cache
def mornings(plants, days):
    bench = Bench(Design(plants=plants, days=days))
    return [list(observations(bench, day).values()) for day in range(days)]


@dataclasses.dataclass(frozen=True)
class Season:
    folder: Path
    config: Config
    plants: int
    days: int

    @property
    def path(self):
        return self.folder / f"{self.config.rig}.sqlite"

    def run(self, after_each_day=lambda: None):
        """Carry on from what is stored, taking the last judged day in again as a repeat would."""
        with contextlib.closing(connect(self.path)) as db:
            pipeline = Pipeline(self.config, db, CountingBundle())
            last = history.last_judged_day(db) or date.min
            for morning in mornings(self.plants, self.days):
                if morning[0].day >= last:
                    pipeline.record("bench", (PlantLook(seen, PlantFrames()) for seen in morning))
                    pipeline.judge_all()
                    after_each_day()
            announce_bench(db, self.config, bench_map)

    def deliver(self):
        deliver(self.path, self.config.rig, self.config.mqtt)

    def run_as_daemon(self):
        connect(self.path).close()  # as the daemon does: two threads cannot both create it
        with Publisher(self.path, self.config.rig, self.config.mqtt, str) as publisher:
            self.run(publisher.wake)
            publisher.wake()
            with contextlib.closing(connect(self.path)) as db:
                until(lambda: not outbox.waiting(db), seconds=300)

    def undisturbed(self):
        """The results of the same season, had nothing gone wrong."""
        twin = dataclasses.replace(self, folder=self.folder / "undisturbed")
        twin.folder.mkdir(exist_ok=True)
        twin.run()
        with contextlib.closing(connect(twin.path)) as db:
            return results(db.execute("SELECT topic, payload FROM outbox ORDER BY id"))


def results(messages):
    kinds = ("/state", "/alert", "/summary")
    return [(topic, payload) for topic, payload, *_ in messages if topic.endswith(kinds)]


def audit(season, broker, subscriber):
    root = Topics(season.config.rig).root
    due = season.undisturbed()
    came = [message for message in results(subscriber.settle()) if message[0].startswith(root)]
    retained, newest = broker.retained(root + "#"), dict(due)
    newest.pop(root + "alert", None)
    days, miscounted = defaultdict(list), 0
    for topic, payload in came:
        body = json.loads(payload)
        days[topic].append(body["date"])
        if topic.endswith("/state"):
            age = (date.fromisoformat(body["date"]) - Design().start).days
            miscounted += body["votes"] != {"cast": min(age + 1, season.config.vote_days)}
    assert sum(topic.endswith("/state") for topic, _ in due) == season.plants * season.days
    return Counter(
        messages=len(due),
        alerts=sum(topic.endswith("/alert") for topic, _ in due),
        repeats=len(came) - len(set(came)),
        lost=len(set(due) - set(came)),
        different=len(set(came) - set(due)),
        miscounted=miscounted,
        disordered=sum(a > b for topic in newest for a, b in itertools.pairwise(days[topic])),
        stale=sum(retained.get(topic) != payload for topic, payload in newest.items()),
    )


def work(season, as_daemon, ready):
    mornings(season.plants, season.days)
    ready.send(None)  # a kill during start-up would prove nothing
    if as_daemon:
        season.run_as_daemon()
    else:
        season.run(season.deliver)
        season.deliver()


def kills(folder, broker, count):
    """SIGKILL a rig until it gets through its season, then start on the next rig."""
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(
        ["edge.pipeline.pipeline", "edge.mqtt.publisher", "tests.broker"]
    )
    chance, total = random.Random(0), Counter()
    while total["kills"] < count:
        number = total["seasons"]
        settings = broker.start().settings(protocol=("5", "3.1.1")[number % 2])
        season = Season(folder, Config(rig=f"killed-{number}", mqtt=settings), plants=12, days=20)
        subscriber, exit_code = broker.subscribe(), None
        while exit_code != 0:
            is_ready, ready = processes.Pipe(duplex=False)
            worker = processes.Process(target=work, args=(season, chance.random() < 0.5, ready))
            with ready:
                worker.start()
            is_ready.recv()
            worker.join(chance.uniform(0, LONGEST_LIFE_S) if total["kills"] < count else None)
            worker.kill()
            worker.join()
            exit_code = worker.exitcode
            assert exit_code in (0, -signal.SIGKILL), "the rig failed by itself"
            total["kills"] += exit_code != 0
        total.update(audit(season, broker, subscriber), seasons=1)
    return total


def outage(folder, broker):
    season = Season(folder, Config(rig="cut-off", mqtt=broker.settings()), plants=120, days=30)

    def fail_to_deliver():
        with contextlib.suppress(NotDeliveredError):
            season.deliver()
            sys.exit("A delivery with no broker was called a success.")

    broker.stop()
    season.run(fail_to_deliver)
    subscriber = broker.start().subscribe()
    season.deliver()
    return audit(season, broker, subscriber)


def fleet(folder, broker):
    subscriber = broker.start().subscribe()
    configs = [Config(rig=f"rig-{number}", mqtt=broker.settings()) for number in range(20)]
    seasons = [Season(folder, config, plants=120, days=1) for config in configs]
    for season in seasons:
        season.run()
        topics, picture = Topics(season.config.rig), random.randbytes(PICTURE_BYTES)
        with contextlib.closing(connect(season.path)) as db, transaction(db):
            outbox.put(db, [topics.image(o.plant, o.day, picture) for o in mornings(120, 1)[0]])
    with ThreadPoolExecutor(len(seasons)) as pool:
        list(pool.map(Season.deliver, seasons))
    total = Counter()
    for season in seasons:
        total.update(audit(season, broker, subscriber))
    others = {m.topic for m in subscriber.settle() if m.topic.endswith(("/image", "/config"))}
    due = len(seasons) * 2 * (120 + 1)  # a picture and a device for each plant, and for the bench
    total.update(messages=due, lost=due - len(others))
    return total


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    count = parser.parse_args().kills
    faults = ("lost", "different", "miscounted", "disordered", "stale")
    columns = ("kills", "messages", "alerts", "repeats", *faults)
    print(f"| Trial | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    failed = False
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as stack:
        broker = Broker(Path(name))
        stack.callback(broker.stop)
        for title, trial in {
            "Kills": functools.partial(kills, count=count),
            "30 days with no broker": outage,
            "20 rigs of 120 plants at once": fleet,
        }.items():
            found = trial(Path(name), broker)
            print(f"| {title} | {' | '.join(str(found[key]) for key in columns)} |", flush=True)
            failed |= any(found[key] for key in faults)
    sys.exit(failed)


if __name__ == "__main__":
    main()
