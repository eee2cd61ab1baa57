"""Opening a database that release 2b6b456 wrote. Its plant D01 is thirsty from 5 September."""

import contextlib
import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from datetime import date, timedelta
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

from edge.config.rig import Config
from edge.core.errors import EdgeError
from edge.pipeline.pipeline import Pipeline
from edge.store import database, evidence, history, key_value
from edge.store.database import connect
from tests.scripted import judge_as

FIXTURE = Path(__file__).with_name("fixtures") / "format-1.sqlite"
FIRST, THIRSTY, LAST, NEXT = (date(2026, 9, day) for day in (1, 5, 9, 10))


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copyfile(FIXTURE, tmp_path / "state.sqlite"))


def dump(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone(), sorted(db.iterdump())


def next_morning(path):
    db = connect(path)
    looks = history.looks_on(db, LAST)
    evidence.keep_looks(db, [(replace(one, taken=one.taken + timedelta(1)), 5) for one in looks])
    return Pipeline(Config(rig="r", plants=tuple(key_value.PLANTS.get(db))), db)


def test_the_history_reads_the_same(path):
    queries = (
        "SELECT body FROM states ORDER BY day, plant",
        "SELECT body FROM observations ORDER BY day, plant",
        "SELECT summary FROM days ORDER BY day",
        "SELECT body FROM alerts ORDER BY day",
    )
    with contextlib.closing(sqlite3.connect(path)) as old:
        written = [json.loads(body) for query in queries for (body,) in old.execute(query)]
    db = connect(path)
    days = history.judged_days(db)
    states = [state for day in days for state in history.states_on(db, day)]
    read = [
        *states,
        *(seen for day in days for seen in history.looks_on(db, day)),
        *(history.summary_on(db, day) for day in days),
        *history.alerts_between(db, FIRST, LAST),
    ]
    assert len(written) == 45 + 45 + 9 + 2
    for then, now in zip(written, json.loads(msgspec.json.encode(read)), strict=True):
        assert then.items() <= now.items()
    assert [state.needs_water for state in states] == [state.stressed for state in states]
    assert Pipeline(Config(rig="r"), db).unjudged_days() == []


def test_a_copy_of_the_old_format_is_kept(path):
    before = dump(path)
    connect(path).close()
    assert dump(path.with_name("state.format-1.sqlite")) == before != dump(path)


def test_a_kill_leaves_it_whole(path):
    code = """
import os, pathlib, signal, sqlite3, sys
from edge.store import database
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA cache_size = 1")  # so that the unfinished work reaches the disk
db.set_trace_callback(lambda sql: "user_version =" in sql and os.kill(os.getpid(), signal.SIGKILL))
database._migrate(db, pathlib.Path(sys.argv[1]))
"""
    before = dump(path)
    killed = subprocess.run([sys.executable, "-c", code, path], check=False)
    assert (killed.returncode, dump(path)) == (-signal.SIGKILL, before)
    assert len(history.looks_on(connect(path), LAST)) == 5


def test_a_disk_that_fills_is_explained_and_leaves_it_whole(path, monkeypatch):
    before, (first, second, *later) = dump(path), database._MIGRATIONS
    no_room = ("PRAGMA max_page_count = 1", *second)
    monkeypatch.setattr(database, "_MIGRATIONS", (first, no_room, *later))
    with pytest.raises(EdgeError, match=r"is unchanged: .*disk is full.*free disk space"):
        connect(path)
    assert dump(path) == before


def test_a_disk_with_no_room_for_the_copy_keeps_none_of_it(path, monkeypatch):
    def half_a_copy(_, partial):
        partial.write_bytes(b"half")
        raise sqlite3.OperationalError("database or disk is full")

    before = dump(path)
    monkeypatch.setattr(database, "copy_database", half_a_copy)
    with pytest.raises(EdgeError, match="free disk space"):
        connect(path)
    assert (dump(path), list(path.parent.iterdir())) == (before, [path])


def test_a_spell_carries_over_with_its_first_day(path):
    marks = {"A01": ".", "A02": ".", "A03": ".", "A04": ".", "D01": "2"}
    result = judge_as(next_morning(path), NEXT, marks)
    assert [state.since for state in result.states[-2:]] == [FIRST, THIRSTY]
    assert (result.alerts, result.summary.needs_water) == ([], ["D01"])


def test_the_estimator_takes_up_where_the_release_left_off(path):
    pipeline = next_morning(path)
    before = history.plant_days(pipeline.db, "D01")
    pipeline.judge_all()
    *past, today = history.plant_days(pipeline.db, "D01")
    assert (past, today.stressed) == (before, True)
    assert today.since == (THIRSTY if today.stress == "moderate" else NEXT)
    assert "stressed" not in [one.event for one in history.alerts_between(pipeline.db, NEXT, NEXT)]
