"""Several looks a morning, one verdict, and an archive that replays to it."""

import dataclasses
import json
import shutil
from datetime import time

import pytest
from msgspec.structs import replace

from edge.config.devices import Outage, SimulatedCamera
from edge.config.loading import recording_scene
from edge.config.mqtt import Mqtt
from edge.config.rig import Config, Schedule
from edge.config.scene import Grid, Plant
from edge.hardware.devices import Devices
from edge.mqtt.commands import Command
from edge.pipeline.folders import ingest_recording
from edge.pipeline.pipeline import Pipeline
from edge.recordings.archive import frames
from edge.recordings.archive.prune import prune
from edge.recordings.scan import scan
from edge.store import history, key_value
from edge.store.database import connect
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from tests.fast_clock import PowerCut
from tests.rigs import FIRST, PLANTS, Rig, on

CELLS = Grid(rows=2, columns=2, region=(0.1, 0.1, 0.8, 0.8)).cells().values()
IN_ONE_VIEW = tuple(Plant(id=f"P{n}", reference=n < 3, region=cell) for n, cell in enumerate(CELLS))
FIXED = {"plants": IN_ONE_VIEW, "gantry": None, "schedule": Schedule()}
FOUR_LOOKS = ["07:00", "07:56", "08:53", "09:50"]


@pytest.fixture
def unsent(monkeypatch):
    """A broker that is never reached, so that every message stays in the outbox."""
    monkeypatch.setattr("edge.mqtt.publisher.Publisher._run", lambda _: None)
    return Mqtt(host="127.0.0.1")


def queued(rig, ending):
    rows = rig.db.execute("SELECT payload FROM outbox WHERE topic LIKE ?", (f"%/{ending}",))
    return [json.loads(payload) for (payload,) in rows]


def ask(rig, when, name):
    rig.clock.at(when, lambda: rig.daemon._on_command(Command(command="capture", id=name)))


def replayed(folder, bundle=None):
    scene = recording_scene(folder)
    pipeline = Pipeline(Config(rig="r", plants=scene.plants), connect(None), bundle)
    ingest_recording(pipeline, scan(folder, scene), {}, lambda: None)
    pipeline.judge_all()
    return pipeline.db


def assert_replays(rig, bundle=None):
    again = replayed(rig.state.archive, bundle)
    assert not [name for name, _ in history.skipped(again) if name.endswith(".json")]
    for day in history.judged_days(rig.db):
        assert history.looks_on(again, day) == history.looks_on(rig.db, day)
        assert history.states_on(again, day) == history.states_on(rig.db, day)


def test_a_fixed_rig_looks_through_the_window_and_speaks_once_across_a_restart(tmp_path, unsent):
    rig = Rig(tmp_path, on(0, 6), mqtt=unsent, **FIXED).run_until(on(0, 8, 10))
    rig.run_until(on(0, 9, 45))
    assert history.judged_days(rig.db) == []
    assert [queued(rig, topic) for topic in ("state", "alert", "summary")] == [[], [], []]
    assert f"{key_value.HEALTH.get(rig.db).next_round:%d %H:%M}" == "23 09:50"
    rig.run_until(on(0, 12))
    assert rig.times(0) == FOUR_LOOKS
    assert not any(seen.problems for seen in history.looks_on(rig.db, FIRST))
    assert (len(queued(rig, "summary")), len(queued(rig, "state"))) == (1, 4)
    assert f"{key_value.HEALTH.get(rig.db).next_round:%d %H:%M}" == "24 07:00"


def test_what_was_taken_is_judged_when_power_returns_after_the_close(tmp_path):
    rig = Rig(tmp_path, on(0, 6), **FIXED).run_until(on(0, 8, 10))
    rig.clock.boot_at(on(0, 14))
    rig.run_until(on(0, 15))
    assert (rig.times(0), rig.rig_alerts()) == (FOUR_LOOKS[:2], [])
    assert all(state.measured for state in history.states_on(rig.db, FIRST))


@pytest.mark.parametrize(("minutes", "passes"), [(12, 2), (25, 1), (50, 1)])
def test_a_slow_gantry_learns_to_end_near_the_close(tmp_path, monkeypatch, minutes, passes):
    rig, shoot = Rig(tmp_path, on(0, 6), schedule=Schedule(looks=2)), Devices.shoot

    def slowly(*arguments):
        rig.clock.wait(60 * minutes)
        return shoot(*arguments)

    monkeypatch.setattr(Devices, "shoot", slowly)
    rig.run_until(on(1, 12))
    taken = [seen.taken for day in (0, 1) for seen in history.looks_on(rig.db, on(day, 0).date())]
    assert all(time(7) <= moment.time() <= time(10) for moment in taken)
    assert max(taken) >= on(1, 9, 30)
    assert sum(moment > on(1, 0) for moment in taken) == min(4 * passes, 180 // minutes)


def test_a_dead_camera_alerts_before_the_verdict_and_an_asked_look_says_why(tmp_path, unsent):
    dead = SimulatedCamera(outages=(Outage(kind="unplug", start=on(0, 0), end=on(9, 0)),))
    rig = Rig(tmp_path, on(0, 6), mqtt=unsent, camera=dead, thermal=dead, **FIXED)
    rig.run_until(on(0, 8, 30))
    assert (rig.rig_alerts(), history.judged_days(rig.db)) == ([("camera_dead", 0)] * 2, [])
    ask(rig, on(0, 15), 1)
    [answer] = queued(rig.run_until(on(0, 16)), "answer")
    assert (answer["id"], answer["ok"], "not connected" in answer["message"]) == (1, False, True)


def test_an_asked_look_is_judged_answered_and_kept_and_the_round_goes_on(tmp_path, unsent):
    rig = Rig(tmp_path, on(0, 6), mqtt=unsent, **FIXED)
    ask(rig, on(0, 7, 20), "now")
    rig.run_until(on(0, 9))
    [summary], [answer] = queued(rig, "summary"), queued(rig, "answer")
    assert (answer["id"], answer["ok"], answer["message"]) == ("now", True, summary["message"])
    early = history.states_on(rig.db, FIRST)
    rig.run_until(on(0, 12))
    assert rig.times(0) == sorted([*FOUR_LOOKS, "07:20"])
    assert history.states_on(rig.db, FIRST) != early
    assert [photo.name[6:10] for photo in rig.photos(0)] == ["0720", "0950"]
    assert_replays(rig)


def test_looks_in_the_same_second_are_both_kept(tmp_path, unsent):
    rig = Rig(tmp_path, on(0, 14), mqtt=unsent, **FIXED)
    for hour in (15, 15):
        rig.clock.boot_at(on(0, 14))
        ask(rig, on(0, hour), 1)
        rig.run_until(on(0, 16))
    assert (rig.times(0), len(rig.photos(0))) == (["15:00", "15:00"], 2)


@pytest.mark.parametrize("layout", [FIXED, {"plants": PLANTS}], ids=["fixed", "gantry"])
def test_the_archive_keeps_one_look_s_frames_and_replays_to_the_same_verdicts(tmp_path, layout):
    """The window is not a replay's default, and on the second day the last look is the worst."""
    outage = Outage(kind="unplug", start=on(1, 11), end=on(1, 13))
    settings = layout | {"schedule": Schedule(start=time(9), end=time(12), looks=3)}
    thermal = SimulatedCamera(outages=(outage,))
    rig = Rig(tmp_path, on(0, 6), models="demo", thermal=thermal, **settings).run_until(on(2, 13))
    assert history.states_on(rig.db, on(2, 0).date())[3].stressed
    views = len(rig.config.views())
    assert [len(rig.photos(day)) for day in range(3)] == [views] * 3
    assert {photo.name[-14:-12] for photo in rig.photos(1)} == {"10"}
    sizes = {path: path.stat().st_size for path in rig.state.archive.glob("*/*")}
    assert sum(sizes.values()) < 1.2 * sum(sizes[p] for p in sizes if p.suffix != ".json")
    assert_replays(rig, load_bundle(DEMO_BUNDLE))

    prune(rig.state.archive, 2**62, today=on(2, 0).date())
    assert len(list(rig.state.archive.glob("2*"))) == 1


def test_a_plant_whose_best_look_lost_its_frames_keeps_its_vote(tmp_path, monkeypatch):
    store = Pipeline.store

    def with_one_plant_failing(pipeline, looks, window=None):
        looks = list(looks)
        for n, found in enumerate(looks):
            if (found.observation.plant, found.observation.taken.hour) == ("P0", 9):
                seen = replace(found.observation, canopy_c=None, thermal_problem="it slipped")
                looks[n] = type(found)(seen, found.features)
        store(pipeline, looks, window)

    monkeypatch.setattr(Pipeline, "store", with_one_plant_failing)
    monkeypatch.setattr(history, "ranked_looks", favouring_late_looks())
    rig = Rig(tmp_path, on(0, 6), models="demo", **FIXED).run_until(on(0, 12))
    assert rig.photos(0)[0].name[6:8] == "09"
    assert_replays(rig, load_bundle(DEMO_BUNDLE))
    features = "SELECT * FROM features ORDER BY plant"
    again = replayed(rig.state.archive, load_bundle(DEMO_BUNDLE))
    assert again.execute(features).fetchall() == rig.db.execute(features).fetchall()


def favouring_late_looks():
    """As when each look fails for some plant, so that none is best for all."""
    ranked = history.ranked_looks
    return lambda *asked: [(seen, 0) for seen, _ in ranked(*asked)]


@pytest.mark.parametrize("cut_at", ["_meta.json", "_rgb.jpg", "removal"])
def test_a_power_cut_while_archiving_loses_no_look(tmp_path, monkeypatch, cut_at):
    rig, write = Rig(tmp_path, on(0, 6), **FIXED).run_until(on(0, 7, 30)), frames.write_atomically

    def until_the_cut(path, content):
        if path.name.endswith(cut_at):
            raise PowerCut
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(frames, "write_atomically", until_the_cut)
        patch.setattr(frames.ArchivedShot, "remove", lambda _: rig.clock.cut_power())
        rig.run_until(on(1, 7))
    photos = rig.photos(0)
    rig.clock.boot_at(on(1, 5))
    rig.run_until(on(1, 6))
    assert (rig.times(0), rig.photos(0)) == (FOUR_LOOKS[:2], photos)
    assert_replays(rig)


def test_a_frozen_camera_is_caught_in_later_looks_and_in_the_replay(tmp_path, monkeypatch):
    look, first = Devices.look, []

    def frozen(devices, plants):
        first.append(look(devices, plants))
        return dataclasses.replace(first[-1], thermal=first[0].thermal)

    monkeypatch.setattr(Devices, "look", frozen)
    rig = Rig(tmp_path, on(0, 6), **FIXED | {"schedule": Schedule(looks=2)}).run_until(on(1, 12))
    looks = [*history.looks_on(rig.db, FIRST), *history.looks_on(rig.db, on(1, 0).date())]
    assert {seen.taken for seen in looks if seen.has_thermal} == {on(0, 7)}
    assert_replays(rig)


def test_the_alignment_is_remembered_for_the_morning_when_the_pump_is_dead(tmp_path, monkeypatch):
    rig = Rig(tmp_path, on(0, 6), **FIXED).run_until(on(0, 12))
    monkeypatch.setattr("edge.vision.align.Fit.good", False)  # no outline can be found any more
    monkeypatch.setattr("edge.hardware.simulated_bench.THIRSTY_WATER", 0)
    dry = SimulatedCamera(planted=FIRST, thirsty=("P0", "P1", "P2", "P3"))
    later = Rig(tmp_path, on(6, 6), camera=dry, **FIXED | {"schedule": Schedule(looks=1)})
    assert all(seen.has_thermal for seen in later.run_until(on(6, 12)).seen(6).values())
    shutil.rmtree(rig.state.archive / str(FIRST))
    assert history.observations_on(replayed(rig.state.archive), on(6, 0).date()) == later.seen(6)


@pytest.mark.parametrize(
    ("content", "why"), [('{"version": 2}', "newer"), ('{"version": 1, "loo', "cannot be read")]
)
def test_a_bad_file_of_looks_is_named_and_skipped(tmp_path, content, why):
    (tmp_path / "A01_looks.json").write_text(content)
    [(name, reason)] = history.skipped(replayed(tmp_path))
    assert (name, why in reason) == ("A01_looks.json", True)
