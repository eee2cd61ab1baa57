from datetime import date, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config import Alerts
from edge.payloads import State
from edge.stress.alerts import Watch, follow
from edge.stress.summary import summarise

START = date(2026, 9, 1)
WORDS = {".": "none", "1": "mild", "2": "moderate", "3": "severe", "?": "unknown", "m": "unknown"}
WORDS["~"] = "mild"


def state(mark, day=0, plant="P1"):
    """'?' is a day with no usable frame; 'm' is measured but not judged; '~' is a close vote."""
    return State(
        plant=plant,
        date=START + timedelta(day),
        stress=WORDS[mark],
        stressed=None if mark in "?m" else mark != ".",
        reason="because",
        confidence=0.55 if mark == "~" else None,
        cover=None if mark == "?" else 0.1,
    )


def alerts(marks):
    watch, raised = Watch(), []
    for day, mark in enumerate(marks):
        watch, alert = follow(watch, state(mark, day), "rig", Alerts())
        raised += [alert] if alert else []
    return raised


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("....", []),
        ("~.~.", []),
        ("~~", [(1, "stressed")]),
        ("~2", [(1, "stressed")]),
        (".12..", [(1, "stressed"), (2, "worsened"), (4, "recovered")]),
        ("2.2", [(0, "stressed")]),
        ("212", [(0, "stressed")]),
        ("2222222", [(0, "stressed"), (3, "reminder"), (6, "reminder")]),
        (".?.?.", []),
        (".????.??", [(2, "no_data"), (7, "no_data")]),
        ("3??", [(0, "stressed"), (2, "no_data")]),
        ("mmmm", []),
        (".mm", [(2, "no_data")]),
    ],
)
def test_alerts_come_on_change_only(marks, expected):
    assert [((alert.date - START).days, alert.event) for alert in alerts(marks)] == expected


@given(st.text("".join(WORDS), max_size=40))
def test_episodes_open_and_close_in_turn_and_only_on_evidence(marks):
    raised = alerts(marks)
    turns = [alert.event for alert in raised if alert.event in ("stressed", "recovered")]
    assert turns == (["stressed", "recovered"] * len(marks))[: len(turns)]
    verdicts = marks.replace("?", "").replace("m", "")
    assert bool(turns) == any(sign in verdicts for sign in ("1", "2", "3", "~~"))
    assert all(alert.stress == "none" for alert in raised if alert.event == "recovered")
    assert len({alert.id for alert in raised}) == len(raised)


def test_a_worse_verdict_on_the_same_day_is_no_repeat():
    assert alerts("1")[0].id == alerts("1")[0].id != alerts("3")[0].id


def test_a_dead_pump_is_one_short_summary():
    states = [state("3" if n == 77 else "1", plant=f"P{n}") for n in range(120)]
    summary = summarise("rig", START, states, [])
    assert summary.needs_water[0] == "P77"
    assert summary.message.startswith("120 of 120 plants need water: P77")
    assert len(summary.message) < 120


def test_a_bench_with_no_evidence_is_not_called_fine():
    assert summarise("rig", START, [state("?")], []).message == "1 of 1 could not be judged."
