import gc
import json
import signal
import socket
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from edge.core.errors import NotDeliveredError
from edge.mqtt import one_shot, sending
from edge.mqtt.one_shot import check_broker
from edge.store import outbox
from tests.broker import HOST
from tests.mqtt.samples import RIG, TOPICS, alert, day, state, summary

both_protocols = pytest.mark.parametrize("protocol", ["5", "3.1.1"])
ALL_BUT_B = f"topic readwrite #\ntopic deny {TOPICS.state_topic('B')}\n"


@pytest.fixture(autouse=True)
def short_echo(monkeypatch):
    monkeypatch.setattr(sending, "ECHO_WAIT_S", 0.3)


def dates(subscriber, ending):
    return [payload["date"] for payload in subscriber.json(ending)]


def days(count):
    return [str(day(number)) for number in range(1, count + 1)]


@both_protocols
def test_every_day_arrives_in_order_after_an_outage(rig, stopped_broker, protocol):
    settings = stopped_broker.settings(protocol=protocol)
    for number in range(1, 31):
        picture = TOPICS.image("A", day(number), bytes([number]))
        rig.put(
            state("A", number), state("B", number), alert(f"a{number}"), summary(number), picture
        )
    with pytest.raises(NotDeliveredError, match=r"unreachable .*refused.*\(121\)"):
        rig.deliver(settings)

    subscriber = stopped_broker.start().subscribe()
    rig.deliver(settings)
    rig.deliver(settings)

    assert dates(subscriber, "A/state") == dates(subscriber, "summary") == days(30)
    assert [a["id"] for a in subscriber.json("alert")] == [f"a{n}" for n in range(1, 31)]
    assert subscriber.payloads("image") == [bytes([30])]
    retained = stopped_broker.retained()
    assert retained[TOPICS.state_topic("A")] == state("A", 30).payload
    assert retained[TOPICS.status] == b"offline"
    assert TOPICS.alert_topic not in retained
    assert rig.waiting() == 0


@both_protocols
def test_a_refusal_is_seen_blocks_nothing_else_and_loses_nothing(rig, stopped_broker, protocol):
    broker = stopped_broker.start(acl=ALL_BUT_B)
    subscriber, settings = broker.subscribe(), broker.settings(protocol=protocol)
    rig.put(*(state(plant, number) for number in (1, 2, 3) for plant in "ABC"))
    with pytest.raises(NotDeliveredError, match=r"refused .*plant/B/state.*access list"):
        rig.deliver(settings)
    assert dates(subscriber, "C/state") == days(3)
    assert rig.waiting() == 3

    subscriber = broker.start().subscribe()
    rig.deliver(settings)
    assert dates(subscriber, "B/state") == days(3)


@both_protocols
@pytest.mark.parametrize("limit", ["max_packet_size 2000", "message_size_limit 2000"])
def test_an_oversized_message_waits_and_the_rest_go(rig, stopped_broker, protocol, limit):
    broker = stopped_broker.start(limit)
    subscriber = broker.subscribe()
    rig.put(alert("first"), alert("huge", "x" * 3000), alert("last"), state("A", 1))
    with pytest.raises(NotDeliveredError, match=r"refused .*/alert.*size limit"):
        rig.deliver(broker.settings(protocol=protocol))
    assert {a["id"] for a in subscriber.json("alert")} == {"first", "last"}
    assert rig.waiting() == 1


def test_a_refused_day_is_not_overtaken_by_the_next(rig, stopped_broker):
    broker = stopped_broker.start("max_packet_size 2000")
    rig.put(state("A", 1, reason="x" * 3000), state("A", 2))
    with pytest.raises(NotDeliveredError):
        rig.deliver(broker.settings())
    rig.deliver(broker.start().settings())
    assert json.loads(broker.retained()[TOPICS.state_topic("A")])["date"] == str(day(2))


def test_an_account_that_cannot_read(rig, stopped_broker):
    broker = stopped_broker.start(acl="topic write #\n")
    broker.subscribe().publish(TOPICS.status, "online", retain=True)
    rig.put(state("A", 1))
    with pytest.raises(NotDeliveredError, match="read_back: false"):
        rig.deliver(broker.settings(protocol="3.1.1"))
    rig.deliver(broker.settings(protocol="3.1.1", read_back=False))
    assert broker.retained() == {
        TOPICS.status: b"online",
        TOPICS.state_topic("A"): state("A", 1).payload,
    }


def test_a_frozen_broker_is_given_up_on(rig, broker, monkeypatch):
    monkeypatch.setattr(one_shot, "TIMEOUT_S", 0.3)
    rig.put(state("A", 1))
    broker.signal(signal.SIGSTOP)
    with pytest.raises(NotDeliveredError, match="no answer"):
        rig.deliver(broker.settings())
    assert rig.waiting() == 1


def test_a_broker_that_freezes_midway_is_given_up_on(rig, broker, monkeypatch):
    monkeypatch.setattr(one_shot, "TIMEOUT_S", 1)
    remove = outbox.remove

    def remove_and_freeze(db, row_id):
        remove(db, row_id)
        broker.signal(signal.SIGSTOP)

    monkeypatch.setattr(outbox, "remove", remove_and_freeze)
    rig.put(*(state("A", number) for number in range(1, 10)))
    with pytest.raises(NotDeliveredError, match="stopped answering"):
        rig.deliver(broker.settings())
    assert 0 < rig.waiting() < 9


def test_a_name_lookup_that_hangs_is_given_up_on_for_good(rig, stopped_broker, monkeypatch):
    monkeypatch.setattr(one_shot, "TIMEOUT_S", 0.2)
    released, look_up = threading.Event(), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args: released.wait() and look_up(*args))
    rig.put(state("A", 1))
    with socket.create_server((HOST, 0)) as server:
        with pytest.raises(NotDeliveredError, match="no answer"):
            rig.deliver(stopped_broker.settings(port=server.getsockname()[1]))
        released.set()
        server.settimeout(20)
        with server.accept()[0] as late:
            assert late.recv(1) == b""


def test_connections_leave_no_open_files(broker):
    def open_files():
        return {file.readlink() for file in Path("/proc/self/fd").iterdir() if file.exists()}

    gc.disable()  # an idle daemon seldom collects
    try:
        before = open_files()
        check_broker(RIG, broker.settings())
        broker.stop()
        with pytest.raises(NotDeliveredError):
            check_broker(RIG, broker.settings())
        assert open_files() <= before
    finally:
        gc.enable()


def test_a_broker_that_lost_its_retained_messages_gets_them_again(rig, broker):
    rig.announce(broker.settings(), ["A"])
    rig.put(state("A", 1), state("A", 2), alert("once"))
    rig.deliver(broker.settings())
    before = broker.retained()

    subscriber = broker.start().subscribe()
    rig.deliver(broker.settings())
    assert broker.retained() == before
    assert subscriber.json("alert") == []


def test_two_senders_keep_the_order(rig, broker, subscriber):
    rig.put(*(state("A", number) for number in range(1, 61)))
    with ThreadPoolExecutor() as pool:
        list(pool.map(rig.deliver, [broker.settings()] * 2))
    seen = dates(subscriber, "state")
    assert seen == sorted(seen)
    assert sorted(set(seen)) == days(60)


def test_a_huge_outbox_is_never_held_in_memory(rig, broker):
    rig.put(*(alert(str(number), "x" * 20_000) for number in range(1000)))
    tracemalloc.start()
    rig.deliver(broker.settings())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert rig.waiting() == 0
    assert peak < 4_000_000  # of 20 MB


@both_protocols
def test_check_broker(broker, protocol):
    settings = broker.settings(protocol=protocol)
    assert f"accepts messages (MQTT {protocol}, no TLS)" in check_broker(RIG, settings)
    assert broker.retained() == {}
    broker.start(acl="topic readwrite greenhouse/another/#\n")
    with pytest.raises(NotDeliveredError, match="access list"):
        check_broker(RIG, settings)
