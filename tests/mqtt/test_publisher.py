import json
import sqlite3

import pytest

from edge.core.errors import InputError
from edge.mqtt import publisher
from edge.store import outbox
from tests.broker import until
from tests.mqtt.samples import TOPICS, Rig, alert, state


@pytest.fixture(autouse=True)
def quick_reconnects(monkeypatch):
    monkeypatch.setattr(publisher, "RECONNECT_S", (0.05, 0.1))


def online(broker):
    return until(lambda: broker.retained().get(TOPICS.status) == b"online")


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_broker_that_comes_late_and_then_restarts(rig, stopped_broker, protocol):
    broker, topic = stopped_broker, TOPICS.state_topic("A")
    rig.put(state("A", 1))
    with rig.publisher(broker.settings(protocol=protocol)) as running:
        assert "unreachable" in until(lambda: running.problem)
        broker.start()
        until(lambda: running.problem is None and topic in broker.retained())

        rig.put(state("A", 2))
        running.wake()
        until(lambda: rig.waiting() == 0, seconds=publisher.IDLE_S / 2)
        broker.start()
        assert until(lambda: broker.retained().get(topic)) == state("A", 2).payload
        online(broker)
        rig.put(state("A", 3))
    assert broker.retained() == {TOPICS.status: b"offline", topic: state("A", 3).payload}


def test_a_folder_run_leaves_the_daemon_online(rig, broker, subscriber, tmp_path_factory):
    folder_run = Rig(tmp_path_factory.mktemp("folder_run"))
    folder_run.put(state("A", 1))
    with rig.publisher(broker.settings()):
        online(broker)
        folder_run.deliver(broker.settings())
        assert subscriber.payloads("status") == [b"online"]
        assert len(subscriber.payloads("state")) == 1


def test_a_late_will_is_corrected(rig, broker, subscriber):
    rig.put(alert("sent once the rig is online"))
    with rig.publisher(broker.settings()):
        until(lambda: rig.waiting() == 0)
        subscriber.publish(TOPICS.status, "offline", retain=True)
        until(lambda: subscriber.payloads("status") == [b"online", b"offline", b"online"])


def test_a_failure_publishes_the_will_and_the_thread_lives_on(rig, broker, subscriber, monkeypatch):
    def full_disk(*_):
        monkeypatch.setattr(outbox, "remove", remove)
        raise sqlite3.OperationalError("database or disk is full")

    remove = outbox.remove
    monkeypatch.setattr(outbox, "remove", full_disk)
    rig.put(state("A", 1))
    with rig.publisher(broker.settings()):
        until(lambda: rig.waiting() == 0)
        assert subscriber.payloads("status") == [b"online", b"offline", b"online"]


def test_refusals_show_without_upsetting_the_status_or_the_rest(rig, stopped_broker):
    broker = stopped_broker.start(acl="topic readwrite greenhouse/#\n")
    subscriber = broker.subscribe()
    rig.announce(broker.settings(), [f"P{n}" for n in range(30)])
    rig.put(state("P1", 1))
    with rig.publisher(broker.settings()) as running:
        assert "home_assistant: false" in until(lambda: running.problem)
        assert subscriber.payloads("status") == [b"online"]
        assert len(subscriber.payloads("state")) == 1
        broker.start()
        until(lambda: running.problem is None and rig.waiting() == 0)


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_refused_status_shows_and_the_results_still_go(rig, stopped_broker, protocol):
    broker = stopped_broker.start(acl=f"topic readwrite {TOPICS.root}plant/#\n")
    rig.put(state("A", 1))
    with rig.publisher(broker.settings(protocol=protocol)) as running:
        assert f"refused {TOPICS.status}" in until(lambda: running.problem)
        assert rig.waiting() == 0


def run_command(command):
    if command.plant == "nobody":
        raise InputError("there is no plant nobody")
    return f"{command.command} {command.plant}"


def test_commands_are_answered_unless_retained(rig, broker, subscriber):
    subscriber.publish(TOPICS.command, '{"id": "old", "command": "capture"}', retain=True)
    with rig.publisher(broker.settings(commands=True), run_command):
        online(broker)
        subscriber.publish(TOPICS.command, '{"id": "new", "command": "capture"}', retain=True)
        for request_id, plant in enumerate(["nobody", "A"]):
            request = {"id": request_id, "command": "reset", "plant": plant}
            subscriber.publish(TOPICS.command, json.dumps(request))
        until(lambda: len(subscriber.json("answer")) >= 2)
    assert subscriber.json("answer") == [
        {"id": 0, "ok": False, "message": "there is no plant nobody"},
        {"id": 1, "ok": True, "message": "reset A"},
    ]


def test_commands_are_off_by_default(rig, broker, subscriber):
    commands = []
    with rig.publisher(broker.settings(), commands.append):
        online(broker)
        subscriber.publish(TOPICS.command, '{"command": "capture"}')
        subscriber.publish(TOPICS.status, "offline")  # its correction proves that both were read
        until(lambda: subscriber.payloads("status").count(b"online") == 2)
    assert commands == subscriber.json("answer") == []
