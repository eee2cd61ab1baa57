from datetime import date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.payloads import State
from edge.stress.bench import BenchAlertState, judge_day, reset_state
from edge.stress.summary import summarise
from tests.scripted import MARKS, START, bench_verdicts


def days(marks):
    carried, results = BenchAlertState(), []
    for number, mark in enumerate(marks):
        day = START + timedelta(number)
        seen = Observation(plant="P", taken=datetime.combine(day, datetime.min.time()), cover=0.1)
        today, judged = {} if mark == "?" else {"P": seen}, bench_verdicts({"P": mark})
        result, carried = judge_day(
            Config(rig="rig"), day, {"P": Plant(id="P")}, today, judged, carried
        )
        results.append(result)
    return results


def alerts(marks):
    return [alert for result in days(marks) for alert in result.alerts]


@pytest.mark.parametrize(
    ("marks", "expected"),
    [
        ("....", []),
        ("~.~.", []),
        ("~~", [(1, "stressed")]),
        ("~2", [(1, "stressed")]),
        (".e", [(1, "stressed")]),
        (".12..", [(1, "stressed"), (2, "worsened"), (4, "recovered")]),
        ("2.2", [(0, "stressed")]),
        ("212", [(0, "stressed")]),
        ("3112", [(0, "stressed"), (3, "reminder")]),
        ("2222222", [(0, "stressed"), (3, "reminder"), (6, "reminder")]),
        ("1?.1???1", [(0, "stressed"), (3, "reminder"), (5, "no_data"), (7, "reminder")]),
        (".?.?.", []),
        (".????.??", [(2, "no_data"), (7, "no_data")]),
        ("3??", [(0, "stressed"), (2, "no_data")]),
        ("mmmm", []),
        (".mm", [(2, "no_data")]),
    ],
)
def test_alerts_come_on_change_only(marks, expected):
    assert [((alert.date - START).days, alert.event) for alert in alerts(marks)] == expected


@given(st.text("".join(MARKS), max_size=40))
def test_episodes_open_and_close_in_turn_and_only_on_evidence(marks):
    raised = alerts(marks)
    turns = [alert.event for alert in raised if alert.event in ("stressed", "recovered")]
    assert turns == (["stressed", "recovered"] * len(marks))[: len(turns)]
    verdicts = marks.replace("?", "").replace("m", "")
    assert bool(turns) == any(sign in verdicts for sign in ("1", "2", "3", "e", "~~"))
    assert all(alert.stress == "none" for alert in raised if alert.event == "recovered")
    assert len({alert.id for alert in raised}) == len(raised)


def test_a_worse_verdict_on_the_same_day_is_no_repeat():
    assert alerts("1")[0].id == alerts("1")[0].id != alerts("3")[0].id


@pytest.mark.parametrize(
    ("marks", "since"),
    [("..112..", "0022455"), ("2??2", "0--0"), (".???.", "0---4"), ("m.2.2", "-1234")],
)
def test_since_is_the_first_day_of_the_level(marks, since):
    found = [result.states[0].since for result in days(marks)]
    assert "".join(str((day - START).days) if day else "-" for day in found) == since


def test_every_unknown_has_a_next_step_and_nothing_else_does():
    states = [result.states[0] for result in days(".2m?")]
    assert [bool(state.next_step) for state in states] == [False, False, True, True]
    assert [state.needs_water for state in states] == [False, True, None, None]
    assert reset_state("P", date.min).next_step
    assert alerts(".mm")[0].message == "P cannot be judged: because. Wipe the lens."


def state(stress, plant="P"):
    stressed = None if stress == "unknown" else stress != "none"
    return State(plant=plant, date=START, stress=stress, stressed=stressed, reason="because")


def test_a_dead_pump_is_one_short_summary():
    states = [state("severe" if n == 77 else "mild", f"P{n}") for n in range(120)]
    summary = summarise("rig", START, states, [])
    assert summary.needs_water[0] == "P77"
    assert summary.message.startswith("120 of 120 plants need water: P77")
    assert len(summary.message) < 120


def test_a_bench_with_no_evidence_is_not_called_fine():
    assert summarise("rig", START, [state("unknown")], []).message == "1 of 1 could not be judged."
