import contextlib

import pytest

from edge.store import outbox
from edge.store.database import connect, transaction
from tests.mqtt.samples import TOPICS, alert, day, health, state


@pytest.fixture
def db():
    with contextlib.closing(connect(None)) as db:
        yield db


def drain(db):
    sent = []
    while batch := outbox.next_batch(db, 0, (), 20):
        for row_id, message in batch:
            outbox.remove(db, row_id)
            sent.append(message.payload)
    return sent


def test_a_repeat_queues_nothing_even_after_delivery(db):
    messages = [state("A", 1), state("A", 2), alert("a"), TOPICS.image("A", day(2), b"x")]
    outbox.put(db, messages + messages)
    assert drain(db) == [message.payload for message in messages]
    outbox.put(db, [*messages, alert("a", "reworded")])
    assert outbox.waiting(db) == 0


def test_a_day_may_be_revised_but_an_earlier_one_may_not(db):
    outbox.put(db, [state("A", 2), state("A", 1), state("A", 2, "mild"), state("A", 2)])
    assert drain(db) == [state("A", 2, stress).payload for stress in ("none", "mild", "none")]


def test_pictures_and_health_keep_only_the_newest(db):
    for number in (1, 3, 2):
        outbox.put(db, [TOPICS.image("A", day(number), b"%d" % number), health(str(number))])
    assert drain(db) == [b"3", health("2").payload]


def test_acknowledging_a_replaced_picture_keeps_its_successor(db):
    outbox.put(db, [TOPICS.image("A", day(1), b"old")])
    [in_flight] = outbox.next_batch(db, 0, (), 20)
    outbox.put(db, [TOPICS.image("A", day(2), b"new")])
    outbox.remove(db, in_flight.id)
    assert drain(db) == [b"new"]


def test_a_rolled_back_put_leaves_no_trace(db):
    with pytest.raises(OSError), transaction(db):
        outbox.put(db, [alert("a"), state("A", 1)])
        raise OSError
    assert outbox.waiting(db) == 0
    outbox.put(db, [alert("a"), state("A", 1)])
    assert outbox.waiting(db) == 2


def test_a_batch_has_one_message_per_retained_topic_and_skips_held_ones(db):
    outbox.put(db, [state("A", 1), alert("a"), alert("b"), state("A", 2), state("B", 2)])
    assert [queued.id for queued in outbox.next_batch(db, 0, (), 20)] == [1, 2, 3]
    held = {TOPICS.state_topic("A")}
    assert [queued.id for queued in outbox.next_batch(db, 2, held, 20)] == [3, 5]


def test_withdrawing_clears_after_the_waiting_days_and_lets_the_topic_return(db):
    outbox.put(db, [state("A", 5)])
    outbox.withdraw(db, TOPICS.state_topic("A"))
    outbox.put(db, [state("A", 5)])
    assert drain(db) == [state("A", 5).payload, b"", state("A", 5).payload]


def test_restoring_queues_only_what_is_not_already_on_its_way(db):
    outbox.put(db, [state("A", 1), state("B", 1), alert("a")])
    drain(db)
    outbox.put(db, [state("B", 2)])
    outbox.restore(db)
    assert drain(db) == [state("B", 2).payload, state("A", 1).payload]
