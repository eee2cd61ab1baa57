import contextlib
import json

import jinja2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.mqtt import Mqtt
from edge.core.errors import InputError
from edge.mqtt.home_assistant import discovery
from edge.mqtt.publisher import Publisher
from edge.pipeline.commands import run_command
from edge.pipeline.watered import log_watering
from edge.recordings.events import Events
from edge.store import history
from tests.broker import until
from tests.commands import run
from tests.scripted import START, ScriptedRig, at


@pytest.fixture
def rig(tmp_path):
    return ScriptedRig(tmp_path)


def row(day, hour=None, plant="A", ml=100):
    return f"{at(day, 0).date() if hour is None else at(day, hour)},{plant},{ml}"


def listed(rig, marks):
    """For each day, L if plant A is on the list, w if a watering keeps it off, and else '-'."""
    states = [rig.judge(day, mark).states[0] for day, mark in enumerate(marks)]
    return "".join("L" if one.needs_water else "w" if one.watered else "-" for one in states)


def water(rig, day, hour, *names):
    return log_watering(rig.db, rig.config, at(day, hour), names)


@pytest.mark.parametrize(
    ("rows", "marks", "expected", "events"),
    [
        ([row(1, 11)], ".222222", "-LwwLLL", ["stressed", "not_recovering"]),
        ([row(1, 11)], ".22...", "-Lw---", ["stressed", "recovered"]),
        ([row(1, 11)], ".2?2?2", "-L-w-L", ["stressed", "not_recovering"]),
        ([row(1, 11)], ".1223", "-LwwL", ["stressed", "worsened", "worsened", "not_recovering"]),
        ([row(2, 11)], "222222", "LLLwwL", ["stressed", "not_recovering"]),  # no reminder
        ([row(1)], "22222", "LwwwL", ["stressed", "not_recovering"]),
        ([row(1, 8)], ".222", "-wwL", ["stressed", "not_recovering"]),
        ([row(0, 8)], ".22", "-LL", ["stressed"]),  # it was well after that one
        ([row(0, 11, ml=0)], "22", "LL", ["stressed"]),
        ([row(0, 11, "B")], "22", "LL", ["stressed"]),
        ([row(0, 11, "basil")], "22", "Lw", ["stressed"]),
        ([row(0, 11, "")], "22", "Lw", ["stressed"]),
        (
            [row(0, 11), row(3, 11)],
            "2222222",
            "LwwLwwL",
            ["stressed", "not_recovering", "reminder"],
        ),
        ([row(day, 7) for day in range(7)], ".222222", "-LwwLLL", ["stressed", "not_recovering"]),
    ],
)
def test_a_watering_gives_a_plant_time_to_recover(rig, rows, marks, expected, events):
    rig.log(*rows)
    assert listed(rig, marks) == expected
    assert [event for _, event in rig.events()] == events


def test_not_recovering_names_both_causes(rig):
    rig.log(row(0, 11))
    listed(rig, "222")
    result = rig.judge(3, "2..")
    for message in (result.alerts[0].message, result.summary.message):
        assert "dripper" in message
        assert "waterlogged" in message


@given(
    every=st.integers(1, 4),
    hours_of_day=st.lists(st.none() | st.integers(0, 23), min_size=1, max_size=2),
    watered_hours=st.sampled_from([1, 6, 23, 24, 30, 48, 72]),
    onset=st.integers(0, 4),
    commanded=st.booleans(),
)
def test_a_ration_neither_hides_a_plant_nor_delays_its_alert(
    tmp_path_factory, every, hours_of_day, watered_hours, onset, commanded
):
    rig = ScriptedRig(tmp_path_factory.mktemp("rig"), hours=watered_hours, dry_run=True)
    days, on_list = range(onset + 14), []
    if not commanded:
        rig.log(*(row(day, hour) for day in days[::every] for hour in hours_of_day))
    for day in days:
        due = [hour or 0 for hour in hours_of_day if commanded and day % every == 0]
        for hour in (hour for hour in due if hour < 10):
            water(rig, day, hour, "all")
        on_list.append("A" in rig.judge(day, "2" if day >= onset else ".").summary.needs_water)
        for hour in (hour for hour in due if hour >= 10):
            water(rig, day, hour, "all")
    events = rig.events()
    assert events[0] == (onset, "stressed")
    assert [event for _, event in events].count("stressed") == 1
    assert [event for _, event in events].count("not_recovering") == 1
    longest = watered_hours // 24 + 2
    assert all(any(on_list[day : day + longest + 1]) for day in days[onset:-longest])
    if every == 1:
        assert all(on_list[onset + longest + 1 :])


def test_a_command_takes_effect_at_once_and_outlasts_a_capture(rig):
    before = rig.judge(0, "23.").summary
    assert "Taken off the list: 1 thirsty plant." in water(rig, 0, 11, "A", "C")
    [(states, summary)] = rig.record()
    assert [(one.stress, one.needs_water, one.watered) for one in states] == [
        ("moderate", False, at(0, 11)),
        ("severe", True, None),
        ("none", False, None),
    ]
    assert (summary.needs_water, summary.alerts) == (["B"], 2)
    assert summary.id != before.id
    rig.judge(0, "23.", hour=15)
    assert rig.record() == [(states, summary)]


def test_a_valve_does_not_water_twice_on_the_day_that_a_plant_is_listed_again(rig):
    for day in range(4):
        if rig.judge(day, "2").summary.needs_water:
            water(rig, day, 11, "all")
    assert rig.events() == [(0, "stressed"), (3, "not_recovering")]
    assert rig.judge(3, "2", hour=15).summary.needs_water == []
    assert rig.judge(4, "2").summary.needs_water == []


def test_a_wrong_name_logs_nothing(rig):
    rig.judge(0, "2")
    with pytest.raises(InputError, match="no plant or group 'Z'"):
        water(rig, 0, 11, "A", "Z")
    assert rig.judge(1, "2").summary.needs_water == ["A", "B", "C"]


def test_an_archive_that_cannot_be_written_does_not_lose_the_watering(rig):
    rig.judge(0, "2")
    rig.state.archive.write_text("a file in the folder's place")
    assert "The archive lacks it" in water(rig, 0, 11, "all")
    assert rig.judge(1, "2").summary.needs_water == []


@given(st.lists(st.tuples(st.sampled_from(".12?"), st.sampled_from([None, 6, 11])), max_size=10))
def test_a_replay_of_the_archive_agrees_with_the_rig(tmp_path_factory, script):
    folder = tmp_path_factory.mktemp("rig")
    live, replay = ScriptedRig(folder, dry_run=True), ScriptedRig(folder, dry_run=True)
    live.log(row(3, 18, "C"))
    own = live.state.events.read_bytes()
    for day, (mark, hour) in enumerate(script):
        if hour == 6:
            water(live, day, hour, "basil")
        live.judge(day, mark)
        if hour == 11:
            water(live, day, hour, "A")
    for day, (mark, _) in enumerate(script):
        replay.judge(day, mark)
    assert (replay.record(), replay.events()) == (live.record(), live.events())
    assert live.state.events.read_bytes() == own


@pytest.mark.parametrize(
    ("bad", "clue"),
    [(row(0, 11, "B", "a cup"), "line 3"), ("soon,B,5", "line 3"), (row(0, 11, "Z"), "'Z'")],
)
def test_a_bad_row_is_told_and_the_others_count(rig, bad, clue):
    rig.judge(0, "2")
    rig.log(row(0, 11), bad)
    summary = rig.judge(1, "2").summary
    assert summary.needs_water == ["B", "C"]
    assert clue in summary.problems[0] in summary.message
    assert str(rig.state.path) not in summary.message
    rig.log(row(0, 11))
    assert rig.judge(2, "2").summary.problems == []


def test_a_heading_that_is_not_known_waters_nothing(rig):
    rig.judge(0, "2")
    rig.log(row(0, 11), header="Date,Specimen,Water (ml)")
    summary = rig.judge(1, "2").summary
    assert summary.needs_water == ["A", "B", "C"]
    assert "'Specimen'" in summary.problems[0]


@pytest.mark.parametrize(
    ("header", "line", "subject", "hour"),
    [
        ("Date,Plant name,Water (ml)", "2026-09-01,A,5", "A", None),
        ("date,water_ml", "2026-09-01,5", "", None),
        ("date,time,plant,group,water_ml", "2026-09-01,18:00,,basil,5", "basil", 18),
    ],
)
def test_headings_that_are_known(rig, header, line, subject, hour):
    rig.log(line, header=header)
    assert Events(rig.state.events).waterings == {START: [(subject, hour and at(0, hour).time())]}


def test_the_command_over_a_real_broker(tmp_path, broker, subscriber):
    rig = ScriptedRig(tmp_path, mqtt=broker.settings(commands=True))
    rig.judge(0, "2")

    def on_command(command):
        with contextlib.closing(rig.state.connect()) as db:
            return run_command(db, rig.config, command, at(0, 11))

    requests = [{"plant": "A"}, {"plants": ["A", "Z"]}, {"group": "basil"}, {}, {"plant": "all"}]
    with Publisher(rig.state.database, "r", rig.config.mqtt, on_command):
        until(lambda: subscriber.json("summary"))
        for request in requests:
            subscriber.publish(
                "greenhouse/r/command", json.dumps({"command": "watered", **request})
            )
        until(lambda: len(subscriber.json("answer")) == 5 and len(subscriber.json("summary")) == 4)
    assert [one["ok"] for one in subscriber.json("answer")] == [True, False, True, False, True]
    lists = ["".join(one["needs_water"]) for one in subscriber.json("summary")]
    assert lists == ["ABC", "BC", "C", ""]
    state = json.loads(broker.retained()["greenhouse/r/plant/C/state"])
    assert (state["stressed"], state["needs_water"]) == (True, False)
    assert state["watered"] == "2026-09-01T11:00:00"


def test_the_terminal_command_works_while_the_rig_is_locked(rig, tmp_path):
    rig.judge(0, "2")
    (tmp_path / "rig.yaml").write_text(f"rig: r\nstate_dir: {tmp_path}\n")
    with rig.state.lock():
        done = run("edge-rig", "watered", "basil", "--config", tmp_path / "rig.yaml")
    assert "Logged the watering of A, B." in done.stdout
    assert history.summary_on(rig.db, START).needs_water == ["C"]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({"stressed": True, "needs_water": True}, "ON"),
        ({"stressed": True, "needs_water": False}, "OFF"),
        ({"stressed": None, "needs_water": None}, "None"),
        ({"stressed": True}, "ON"),
    ],
)
def test_home_assistant_follows_needs_water(fields, shown):
    config = json.loads(discovery("r", Mqtt(host="localhost"), ["A"], daemon=False)[-1].payload)
    template = jinja2.Template(config["components"]["problem"]["value_template"])
    assert template.render(value_json=fields) == shown
