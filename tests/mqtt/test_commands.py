import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.mqtt.commands import answer


@pytest.mark.parametrize(
    ("payload", "request_id", "clue"),
    [
        (b"PRESS", None, "Send {"),
        (b'{"id": 7, "command": "water"}', 7, "water"),
        (b'{"id": "x", "command": "reset"}', "x", "needs a plant"),
        (b'{"command": "capture", "plant": "A"}', None, "takes none"),
        (b'{"command": "reset", "plants": ["A"]}', None, "plants"),
        (b'{"command": "reset", "plant": "\xff"}', None, "Send {"),
        (b'{"x": ' + b"[" * 4000, None, "Send {"),
        (b'{"command": "watered", "plant": ""}', None, "needs one of"),
        (b'{"command": "watered", "plant": "A", "group": "basil"}', None, "needs one of"),
        (b" " * 5000, None, "at most"),
    ],
    ids=range(10),
)
def test_a_bad_command_is_explained_and_not_run(payload, request_id, clue):
    run = []
    reply = answer(payload, run.append)
    assert (reply.id, reply.ok, run) == (request_id, False, [])
    assert clue in reply.message


@given(st.binary())
def test_noise_is_never_obeyed(payload):
    assert not answer(payload, str).ok


def test_a_failing_handler_is_answered_for():
    reply = answer(b'{"id": 1, "command": "capture"}', lambda _: 1 / 0)
    assert (reply.id, reply.ok) == (1, False)
