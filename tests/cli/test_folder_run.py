import contextlib
import json
import shutil
import sqlite3
from datetime import date, datetime, time
from pathlib import Path

import cv2
import numpy as np
import pytest

from edge.config.loading import load_config, recording_scene
from edge.config.rig import DEFAULT_RIG, Config
from edge.config.scene import Scene
from edge.core.observation import Observation
from edge.recordings.archive.frames import describe
from edge.recordings.archive.measured_looks import VERSION, MeasuredLook, MeasuredLooks, write_looks
from edge.simulator.camera import Optics
from edge.simulator.recording import write_recording
from edge.store import key_value
from edge.store.state_folder import StateFolder
from edge.stress.models.bundle_files import DEMO_BUNDLE
from tests.commands import payloads, run

POTS = [
    "--pattern={month}{day}{time}_{kind}_IMG_{plant}_top{year=2018}",
    "--thermal-unit=F = -6.08e-6x^2 + 0.17158063x - 920.665168",
]
CONTRACT = "plant date stress stressed label confidence method reason days votes canopy_c cover"


@pytest.fixture(scope="module")
def trial(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trial")
    write_recording(folder, plants=4, days=7, seed=12, truth=False)
    return folder


def rig_file(folder, broker=None):
    mqtt = f"mqtt: {{host: {broker.host}, port: {broker.port}}}" if broker else ""
    (folder / "rig.yaml").write_text(f"rig: bench-1\nstate_dir: state\n{mqtt}")
    return folder / "rig.yaml"


def test_the_demo_finds_healthy_and_stressed_plants_with_both_models():
    states = payloads(run("edge-capture", "--dry-run", "--demo", "--json"))
    assert [state["date"] for state in states] == sorted(state["date"] for state in states)
    assert all(state.keys() >= set(CONTRACT.split()) for state in states)
    last = {state["plant"]: state for state in states}
    assert {state["method"] for state in last.values()} == {"models"}
    assert {state["stressed"] for name, state in last.items() if name[0] == "A"} == {False}
    assert {state["stressed"] for name, state in last.items() if name[0] == "D"} == {True}


def test_the_table_is_plain_narrow_and_puts_the_thirsty_first(trial):
    table = run("edge-capture", "--dry-run", trial, "--models", "demo").stdout
    assert "\x1b" not in table
    assert max(map(len, table.splitlines())) <= 80
    assert table.index("D01") < table.index("A01")


def test_with_no_bundle_plants_are_measured_but_never_called_healthy(trial, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    done = run("edge-capture", "--dry-run", "--json", trial)
    for state in payloads(done):
        assert (state["stress"], state["stressed"], state["method"]) == ("unknown", None, None)
        assert None not in (state["reason"], state["cover"], state["above_bench_c"])
    assert "--reference" in done.stderr
    assert not list(tmp_path.iterdir())


def test_real_banana_photos_are_measured_and_false_colour_is_named(shared_data, tmp_path):
    done = run("edge-capture", "--dry-run", "--json", shared_data / "banana", "--masks", tmp_path)
    covers = {state["plant"]: state["cover"] for state in payloads(done)}
    assert len(covers) == 6
    assert all(0.05 < cover < 0.25 for cover in covers.values())
    assert "thermal_false_colour.jpg" in done.stderr
    mask = cv2.imread(str(tmp_path / "bench_2.png"), cv2.IMREAD_UNCHANGED)
    assert (mask.shape, set(mask.ravel().tolist())) == ((605, 807), {0, 128, 255})


def test_real_pots_reach_a_subscriber_once(shared_data, broker, subscriber, tmp_path):
    command = (
        "edge-capture",
        shared_data / "pots-rgbt",
        *POTS,
        "--config",
        rig_file(tmp_path, broker),
    )
    run(*command)
    run(*command)
    states = subscriber.json("/state")
    assert len({(state["plant"], state["date"]) for state in states}) == len(states) == 6 * 8
    assert (
        json.loads(broker.retained()["greenhouse/bench-1/plant/0004/state"])["date"] == "2018-06-07"
    )


def test_what_the_broker_missed_is_sent_by_a_repeat(trial, stopped_broker, tmp_path):
    command = "edge-capture", trial, "--models=demo", "--config", rig_file(tmp_path, stopped_broker)
    assert "stored" in run(*command, code=3).stderr
    stopped_broker.start()
    subscriber = stopped_broker.subscribe()
    run(*command)
    assert len(subscriber.json("/state")) == 4 * 7
    assert ("D01", "stressed") in {
        (one["plant"], one["event"]) for one in subscriber.json("/alert")
    }


def test_a_folder_taken_in_by_halves_matches_a_dry_run(trial, tmp_path):
    growing, config = tmp_path / "frames", rig_file(tmp_path)
    for days in ("*-0[1-4]", "*-0[5-7]"):
        for day in trial.glob(days):
            shutil.copytree(day, growing / day.name)
        stored = run("edge-capture", growing, "--json", "--models=demo", "--config", config)
    dry = run("edge-capture", "--dry-run", trial, "--json", "--models=demo")

    def verdicts(done):
        return [(s["plant"], s["date"], s["stress"], s["days"]) for s in payloads(done)]

    assert verdicts(stored) == verdicts(dry)
    assert "no mqtt" in stored.stderr


def test_a_truncated_file_costs_that_frame_only(trial, tmp_path):
    folder = shutil.copytree(trial, tmp_path / "frames")
    frame = next(folder.glob("*-07/A01*thermal.png"))
    frame.write_bytes(frame.read_bytes()[:900])
    done = run("edge-capture", "--dry-run", "--json", folder)
    lacking = [(s["plant"], s["date"]) for s in payloads(done) if s["canopy_c"] is None]
    assert lacking == [("A01", str(date(2026, 9, 7)))]
    assert frame.name in done.stderr


def test_a_day_with_archived_looks_and_no_frames_is_printed(trial, tmp_path):
    folder = shutil.copytree(trial, tmp_path / "frames")
    seen = Observation(plant="A01", taken=datetime(2026, 9, 8, 9), canopy_c=21.5)
    window = time(7), time(10)
    write_looks(folder, MeasuredLooks(VERSION, "A01", seen.day, window, [MeasuredLook(seen)]))
    states = payloads(run("edge-capture", "--dry-run", "--json", folder))
    assert {s["plant"]: s["canopy_c"] for s in states if s["date"] == "2026-09-08"}["A01"] == 21.5


@pytest.fixture
def dark_bench(tmp_path):
    """With a black photo, only an alignment can place the pots in the thermal frame."""
    folder, black = tmp_path / "frames", np.zeros((480, 640, 3), np.uint8)
    write_recording(folder, plants=4, days=1, seed=12, columns=2, truth=False)
    next(folder.glob("*/*.jpg")).write_bytes(cv2.imencode(".jpg", black)[1])
    describe(folder, Scene(plants=recording_scene(folder).plants))  # less its own alignment
    return folder


def is_aligned(*arguments):
    return any(s["canopy_c"] for s in payloads(run("edge-capture", "--json", *arguments)))


def test_the_stored_calibration_serves_unless_another_is_given(dark_bench, tmp_path):
    config, true = rig_file(tmp_path), Optics().alignment
    state, command = StateFolder(load_config(config)), (dark_bench, "--config", config)
    assert not is_aligned("--dry-run", *command)
    assert not state.path.exists()
    state.save_alignment(true)
    assert is_aligned(*command)

    wrong = "\nalignment: {x: 0.0, y: 0.0, width: 0.1}"
    for path in config, dark_bench / "rig.yaml":
        before = path.read_text()
        path.write_text(before + wrong)
        assert not is_aligned("--dry-run", *command)
        path.write_text(before)


def test_a_run_with_no_config_reads_no_calibration(dark_bench):
    StateFolder(Config(rig=DEFAULT_RIG)).save_alignment(Optics().alignment)
    assert not is_aligned("--dry-run", dark_bench)


@pytest.mark.parametrize("in_use", [False, True])
def test_a_dry_run_reads_the_calibration_and_changes_no_file(dark_bench, tmp_path, in_use):
    config = rig_file(tmp_path)
    state = StateFolder(load_config(config))
    state.path.mkdir()
    shutil.copy(Path(__file__).parents[1] / "store/fixtures/format-1.sqlite", state.database)

    def files():  # not read, as closing a file would drop this process's locks on it
        return {(p.name, p.stat().st_size, p.stat().st_mtime_ns) for p in state.path.iterdir()}

    with contextlib.closing(sqlite3.connect(state.database, isolation_level=None)) as db:
        key_value.ALIGNMENT.put(db, Optics().alignment)
        if not in_use:
            db.close()
        before = files()
        assert is_aligned("--dry-run", dark_bench, "--config", config)
        assert files() == before


def test_bad_input_exits_with_2_and_a_cause(trial, tmp_path):
    for arguments, words in (
        ([tmp_path], "no photo or thermal frame"),
        ([trial, "--reference", "Z9"], "Z9"),
        ([trial, "--models", tmp_path], "not a bundle"),
        ([trial, "--masks", trial], "outside the recording"),
        ([trial, "--report", tmp_path / "no" / "r.html"], "cannot write"),
        ([], "no cameras"),
    ):
        assert words in run("edge-capture", "--dry-run", *arguments, code=2).stderr


def test_status_reset_models_and_backup(trial, tmp_path):
    config = "--config", rig_file(tmp_path)
    assert "nothing is stored" in run("edge-rig", "status", *config, code=2).stderr
    run("edge-rig", "models", "install", DEMO_BUNDLE, *config)
    installed = run("edge-rig", "models", *config).stdout
    bad = shutil.copytree(DEMO_BUNDLE, tmp_path / "bad")
    next(bad.glob("*.tflite")).write_bytes(b"x")
    assert "damaged" in run("edge-rig", "models", "install", bad, *config, code=2).stderr
    assert run("edge-rig", "models", *config).stdout == installed

    run("edge-capture", trial, *config)
    run("edge-rig", "reset", "D01", *config)
    status = json.loads(run("edge-rig", "status", "--json", *config).stdout)
    stressed = {state["plant"]: state["stressed"] for state in status["plants"]}
    assert (stressed["A01"], stressed["D01"]) == (False, None)

    assert "other files" in run("edge-rig", "backup", bad, *config, code=2).stderr
    run("edge-rig", "backup", tmp_path / "copy", *config)
    shutil.rmtree(tmp_path / "state")
    (tmp_path / "copy").rename(tmp_path / "state")
    assert json.loads(run("edge-rig", "status", "--json", *config).stdout) == status
    assert run("edge-rig", "models", *config).stdout == installed
