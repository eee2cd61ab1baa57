import contextlib
import csv
import json
import random
import sqlite3
from datetime import date, datetime

import pytest
from click.testing import CliRunner
from msgspec.json import encode
from msgspec.structs import replace

from edge.cli.capture import capture
from edge.core.errors import InputError
from edge.core.payloads import Alert
from edge.core.watering import CommandedWatering
from edge.recordings.archive.watered import WATERED_NAME, append_watered
from edge.report.export import COLUMNS, write_csv
from edge.report.page import write_report
from edge.simulator.recording import write_recording
from edge.store import history, verdicts, waterings
from tests.commands import payloads, run
from tests.report.stored import put_health

HEADER = "plant,date,time,group,reference,treatment,canopy_c,area"
DAY = date(2026, 9, 1)


def trial(days=range(1, 7), references=True):
    """Three looks a day. From the third day, D is 6 °C too warm."""
    noise = random.Random(1).gauss
    return [
        f"{plant},2026-09-{day:02},{hour}:00,basil,{plant[0] == 'R' if references else ''},"
        f"{'dry' if plant == 'D' else 'wet'},"
        f"{21 + 6 * (plant == 'D' and day > 2) + noise(0, 0.1):.4f},{1000 + 50 * day}"
        for day in days
        for plant in ("R1", "R2", "R3", "R4", "=W", "D")
        for hour in (8, 9, 10)
    ]


def table(path, rows, header=HEADER):
    path.write_text("\n".join([header, *rows]))
    return path


def judge(*arguments):
    done = CliRunner().invoke(capture, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done


def states(*arguments):
    return payloads(judge("--dry-run", "--json", *arguments))


@pytest.fixture
def rig(tmp_path):
    """Stores the tables, and returns the database."""
    (tmp_path / "rig.yaml").write_text("rig: bench-1\nstate_dir: state\n")
    with contextlib.ExitStack() as held:

        def store(*arguments):
            store.said = judge("--config", tmp_path / "rig.yaml", *arguments).stderr
            db = sqlite3.connect(tmp_path / "state/state.sqlite", isolation_level=None)
            return held.enter_context(contextlib.closing(db))

        yield store


def warmth(db, day=DAY):
    return sorted((seen.plant, seen.canopy_c or 0) for seen in history.looks_on(db, day))


def test_the_command_flags_the_thirsty_plant(tmp_path):
    path = table(tmp_path / "t.csv", [f"{row},x" for row in trial()], f"{HEADER},truth")
    done = run("edge-capture", "--dry-run", path, "--report", tmp_path / "t.html")
    assert done.stderr.splitlines()[0] == "Columns of t.csv not used: truth"
    assert "Need water: 1. Fine: 5. Unknown: 0." in done.stdout
    assert "Area" in done.stdout and "Cover" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80
    page = (tmp_path / "t.html").read_text()
    assert "Growth: area" in page and "Warmer than the references" in page
    assert "<img" not in page and "Its days" not in page


def test_order_copies_and_splitting_change_nothing(tmp_path):
    rows = trial() + trial([3])  # with replicates
    whole = table(tmp_path / "whole.csv", rows)
    expected = states(whole)
    assert len(expected) == 36
    random.Random(2).shuffle(rows)
    assert states(table(tmp_path / "shuffled.csv", rows), whole, whole) == expected
    halves = [[row for row in rows if (row[0] == "R") == side] for side in (True, False)]
    assert states(*(table(tmp_path / f"{n}.csv", halves[n]) for n in (0, 1))) == expected


def test_references_add_up(tmp_path):
    (tmp_path / "rig.yaml").write_text("rig: r\nplants: [{id: R2, reference: true}, {id: X}]")
    path = table(tmp_path / "t.csv", [*trial([1], False), "R1,2026-09-01,,,true,,,"])
    found = states(path, "--reference", "R3", "--config", tmp_path / "rig.yaml")
    assert [state["plant"] for state in found if state["reference"]] == ["R1", "R2", "R3"]
    assert len(found) == 7


def test_a_day_of_empty_rows_is_unknown(tmp_path):
    rows = [*trial([1, 2, 4]), "D,2026-09-03,,,,,NA,"]
    found = [s for s in states(table(tmp_path / "t.csv", rows)) if s["date"] == "2026-09-03"]
    assert [state["stress"] for state in found] == ["unknown"] * 6


def test_replicates_count_and_a_correction_replaces_them(tmp_path, rig):
    path, header = tmp_path / "t.csv", "plant,date,canopy_c"
    rows = ["A,2026-09-01,21", "A,2026-09-01,21", "A,2026-09-01,29", "typo,2026-09-02,20"]
    db = rig(table(path, [*rows, "A,2026-09-03,22"], header))
    assert warmth(db) == [("A", 21), ("A", 21), ("A", 29)]
    before = list(db.iterdump())
    assert sorted(rig(path).iterdump()) == sorted(before)

    db = rig(table(path, ["A,2026-09-01,23", "A,2026-09-03,22"], header))
    assert (warmth(db), warmth(db, date(2026, 9, 2))) == ([("A", 23)], [])
    assert list(history.plants(db)) == ["A"]
    assert [state.canopy_c for state in history.states_on(db, DAY)] == [23]


def test_other_tables_add_to_a_day_or_replace_the_same_looks(tmp_path, rig):
    rig(table(tmp_path / "warmth.csv", ["A,2026-09-01,21"], "plant,date,canopy_c"))
    db = rig(table(tmp_path / "size.csv", ["A,2026-09-01,500"], "plant,date,area"))
    assert warmth(db) == [("A", 0), ("A", 21)]
    db = rig(table(tmp_path / "warmth-2.csv", ["A,2026-09-01,22"], "plant,date,canopy_c"))
    assert warmth(db) == [("A", 0), ("A", 22)] and "Replaced 1 look" in rig.said
    db = rig(tmp_path / "warmth.csv", tmp_path / "warmth-2.csv")
    assert warmth(db) == [("A", 0), ("A", 21), ("A", 22)]
    db = rig(table(tmp_path / "size.csv", ["B,2026-09-01,400"], "plant,date,area"))
    assert warmth(db) == [("A", 0), ("A", 21), ("A", 22), ("B", 0)]


def test_later_days_keep_the_groups_and_references(tmp_path, rig):
    rows, path = trial(), tmp_path / "today.csv"
    rig(table(path, rows[:54]))
    bare = [",".join(row.split(",")[n] for n in (0, 1, 2, 6, 7)) for row in rows[54:]]
    db = rig(table(path, bare, "plant,date,time,canopy_c,area"))
    assert len(warmth(db)) == 18
    expected = states(table(tmp_path / "whole.csv", rows))[-6:]
    assert [(state.stress, state.reference) for state in history.latest_states(db)] == [
        (state["stress"], state["reference"]) for state in expected
    ]


def test_nothing_is_stored_from_a_refused_table(tmp_path, rig):
    db = rig(table(tmp_path / "good.csv", trial([1])))
    with pytest.raises(InputError, match=r"bad.csv, line 20"):
        rig(table(tmp_path / "bad.csv", [*trial([2]), "D,2026-09-02,,,,,80,"]))
    assert history.last_observed_day(db) == DAY


def test_the_events_beside_a_table_count_and_the_export_reads_back(tmp_path):
    path, export = table(tmp_path / "t.csv", trial() + trial([4])), tmp_path / "out/export.csv"
    rows = ["2026-08-30,D,,potted", "2026-09-06,D,200,"]
    events = table(tmp_path / "events.csv", rows, "date,plant,water_ml,note")
    export.parent.mkdir()
    expected = states(path, events, "--csv", export)
    assert [(s["stressed"], s["needs_water"]) for s in expected if s["plant"] == "D"][-1] == (
        True,
        False,
    )
    assert states(export) == expected
    exported = list(csv.DictReader(export.read_text("utf-8-sig").splitlines()))
    assert len(exported) == 37 and list(exported[0]) == list(COLUMNS)
    first = exported[1]
    assert (first["plant"], first["treatment"], first["area"]) == ("'=W", "wet", "1050.0")
    assert [look["time"] for look in json.loads(first["other_looks"])] == ["08:00:00", "09:00:00"]

    shown = judge("--dry-run", path, "--report", tmp_path / "t.html").stdout
    assert "Need water: 0. Watered, waiting: 1." in shown
    page = (tmp_path / "t.html").read_text()
    assert "1 of 6 plants watered, waiting" in page and 'id="thirsty"' not in page


def test_the_export_shows_commanded_waterings(tmp_path, rig):
    db = rig(table(tmp_path / "t.csv", trial([1])))
    times = datetime(2026, 9, 1, 11), datetime(2026, 9, 1, 18, 30), datetime(2026, 9, 2, 6)
    waterings.add(db, [CommandedWatering("D", at, DAY) for at in times])
    write_csv(db, tmp_path / "export.csv", None)
    rows = csv.DictReader((tmp_path / "export.csv").read_text("utf-8-sig").splitlines())
    assert [(row["date"], row["watered"]) for row in rows if row["plant"] == "D"] == [
        ("2026-09-01", "11:00:00 18:30:00"),
        ("2026-09-02", "06:00:00"),
    ]
    assert {state["date"] for state in states(tmp_path / "export.csv")} == {"2026-09-01"}


def test_the_export_of_frames_reads_back_and_never_counts_twice(tmp_path, rig):
    folder = tmp_path / "frames"
    write_recording(folder, plants=8, days=4, seed=12, truth=False)
    for path in [*folder.rglob("B01*")][:2]:
        path.unlink()
    export = folder / "export.csv"
    db = rig(folder, "--reference", "A01,A02", "--csv", export)
    days = history.judged_days(db)
    looks = [seen for day in days for seen in history.looks_on(db, day)]
    expected = [state for day in days for state in history.states_on(db, day)]

    db = rig(folder, export)
    assert [seen for day in days for seen in history.looks_on(db, day)] == looks

    (tmp_path / "rig.yaml").write_text("rig: bench-1\nstate_dir: other\n")
    rig(export)
    with contextlib.closing(sqlite3.connect(tmp_path / "other/state.sqlite")) as other:
        assert [state for day in days for state in history.states_on(other, day)] == expected
        read = [seen for day in days for seen in history.looks_on(other, day)]
    assert [replace(seen, taken=seen.taken.replace(microsecond=0)) for seen in read] == [
        replace(seen, photo_digest=None, thermal_digest=None) for seen in looks
    ]


def test_a_table_is_not_overwritten_by_its_export(tmp_path):
    path = table(tmp_path / "t.csv", trial([1]))
    with pytest.raises(InputError, match="name another file"):
        judge("--dry-run", path, "--csv", path)


def test_dry_references_are_told_once_on_every_day(tmp_path, rig):
    db = rig(table(tmp_path / "t.csv", trial([1])))
    problem = "Check the watering: the references seem dry."
    summary = replace(history.summary_on(db, DAY), problems=[problem])
    db.execute("UPDATE days SET summary = ?", (encode(summary),))
    for _ in ("a day with no alert and no daemon", "a day with both"):
        write_report(db, "bench-1", tmp_path / "t.html", None)
        assert (tmp_path / "t.html").read_text().count(problem) == 1
        put_health(db, DAY, [problem])
        alert = Alert(id="1", event="references_dry", plant=None, date=DAY, message=problem)
        verdicts.save_alerts(db, [alert])


def test_the_rigs_record_of_waterings_counts_without_an_events_file(tmp_path):
    append_watered(tmp_path / WATERED_NAME, [CommandedWatering("D", datetime(2026, 9, 6, 7), None)])
    found = states(table(tmp_path / "t.csv", trial()), "--csv", tmp_path / "export.csv")
    assert [s["watered"] for s in found if s["watered"]] == ["2026-09-06T07:00:00"]
    (tmp_path / WATERED_NAME).unlink()
    assert states(tmp_path / "export.csv") == found


def test_a_table_reaches_a_subscriber_once(tmp_path, broker, subscriber):
    config = tmp_path / "rig.yaml"
    mqtt = f"mqtt: {{host: {broker.host}, port: {broker.port}}}"
    config.write_text(f"rig: bench-1\nstate_dir: state\n{mqtt}")
    path = table(tmp_path / "t.csv", [row.replace("D,", "tray 1/#+,") for row in trial()])
    for _ in range(2):
        run("edge-capture", path, "--config", config)
    assert len(subscriber.json("/state")) == 36
    state = json.loads(broker.retained()["greenhouse/bench-1/plant/tray%201%2F%23%2B/state"])
    assert (state["plant"], state["needs_water"]) == ("tray 1/#+", True)
