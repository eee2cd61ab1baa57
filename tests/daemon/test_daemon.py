"""The real daemon and simulated devices, on a fast clock."""

import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from edge.config.devices import Outage, Simulated, SimulatedCamera
from edge.config.rig import Schedule
from edge.store import history, key_value
from edge.stress.models.bundle_files import DEMO_BUNDLE
from edge.vision.segment import SHIPPED_MODEL
from tests.fast_clock import PowerCut
from tests.rigs import FIRST, Rig, on


def test_one_round_each_morning_across_a_clock_change(tmp_path):
    rig = Rig(tmp_path / "state", on(0, 15), report_dir=str(tmp_path / "www")).run_until(on(3, 12))
    assert [len(rig.photos(day)) for day in range(4)] == [0, 4, 4, 4]
    assert {seen.taken.hour for day in (1, 2, 3) for seen in rig.seen(day).values()} == {9}
    assert rig.rig_alerts() == []
    health = key_value.HEALTH.get(rig.db)
    assert (health.problems, health.next_round.isoformat()) == ([], "2026-10-27T09:50:00+01:00")
    assert "P3" in (tmp_path / "www" / "index.html").read_text()


def test_a_window_in_the_repeated_hour_has_one_round(tmp_path):
    schedule = Schedule(start=on(0, 2).time(), end=on(0, 2, 50).time(), looks=1)
    assert len(Rig(tmp_path, on(2, 0), schedule=schedule).run_until(on(2, 6)).photos(2)) == 4


def test_a_round_resumes_after_a_power_cut(tmp_path):
    rig = Rig(tmp_path, on(0, 6, 59), schedule=Schedule(looks=2))
    rig.clock.read_cost = 1

    def cut_when_half_done():
        if len(rig.seen(0)) == 2:
            raise PowerCut
        rig.clock.events.insert(0, (rig.clock.truth + 0.5, cut_when_half_done))

    rig.clock.at(on(0, 7), cut_when_half_done)
    assert len(rig.run_until(on(0, 12)).photos(0)) == 2
    rig.clock.boot_at(on(0, 8, 30))
    rig.run_until(on(0, 11))
    looks = history.looks_on(rig.db, FIRST)
    assert sorted(seen.taken.hour for seen in looks) == [7, 7, 8, 8, 9, 9, 9, 9]
    assert (len(rig.photos(0)), rig.rig_alerts()) == (4, [])


def test_missed_mornings_are_reported_and_not_made_up(tmp_path):
    rig = Rig(tmp_path, on(0, 6)).run_until(on(0, 20))
    rig.clock.boot_at(on(3, 14))
    rig.run_until(on(3, 20))
    assert rig.rig_alerts() == [("missed_round", 3)]
    assert not rig.photos(3)
    for day in (1, 2, 3):
        assert [s.stress for s in history.states_on(rig.db, on(day, 0).date())] == ["unknown"] * 4


def test_a_clock_left_behind_files_nothing_until_it_is_set(tmp_path):
    rig = Rig(tmp_path, on(0, 6)).run_until(on(1, 6))
    rig.clock.boot_at(on(1, 19), network=False)  # it believes that the window is an hour away
    rig.clock.at(on(2, 8), rig.clock.connect)
    rig.run_until(on(2, 12))
    assert [len(rig.photos(day)) for day in range(3)] == [4, 0, 4]
    assert rig.rig_alerts() == [("clock_untrusted", 1), ("missed_round", 1)]


def test_a_rig_that_never_has_network_time_still_works_and_says_so(tmp_path):
    rig = Rig(tmp_path, on(0, 6))
    rig.clock.network = False
    assert len(rig.run_until(on(0, 12)).photos(0)) == 4
    assert rig.rig_alerts() == [("clock_untrusted", 0)]


def test_days_from_a_clock_set_into_the_future_are_set_aside(tmp_path):
    rig = Rig(tmp_path, on(0, 6))
    rig.clock.network, rig.clock.error = False, 300 * 86_400
    rig.clock.at(on(0, 20), rig.clock.connect)
    rig.run_until(on(1, 12))
    assert history.judged_days(rig.db) == [on(1, 0).date()]
    assert len(list(tmp_path.glob("wrong-clock-*.sqlite"))) == 1


def test_failed_plants_are_retried_within_the_window(tmp_path):
    outage = Outage(kind="hang", start=on(0, 6), end=on(0, 9, 48))
    rig = Rig(tmp_path, on(0, 6), gantry=Simulated(outages=(outage,))).run_until(on(0, 12))
    assert all(on(0, 9, 48) <= seen.taken < on(0, 10) for seen in rig.seen(0).values())
    assert [seen.has_thermal for seen in rig.seen(0).values()] == [True] * 4
    assert key_value.HEALTH.get(rig.db).problems == []


def test_with_one_camera_dead_the_round_goes_on_and_says_so(tmp_path):
    dead = SimulatedCamera(outages=(Outage(kind="unplug", start=on(0, 0), end=on(9, 0)),))
    rig = Rig(tmp_path, on(0, 6), thermal=dead).run_until(on(1, 12))
    assert {(seen.has_photo, seen.has_thermal) for seen in rig.seen(1).values()} == {(True, False)}
    assert (len(rig.photos(1)), rig.rig_alerts()) == (4, [("camera_dead", 0)])
    assert key_value.HEALTH.get(rig.db).devices["thermal"] != "ok"


def test_on_a_full_disk_plants_are_still_judged(tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=50_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    rig = Rig(tmp_path, on(0, 6)).run_until(on(0, 12))
    assert (len(rig.seen(0)), rig.photos(0)) == (4, [])
    assert {event for event, _ in rig.rig_alerts()} == {"disk_low"}


def test_a_segmenter_whose_file_is_lost_goes_on_working(tmp_path):
    own = Path(shutil.copy(SHIPPED_MODEL, tmp_path))
    rig = Rig(tmp_path / "state", on(0, 6), segmenter=str(own))
    rig.clock.at(on(0, 12), own.unlink)
    assert [seen.has_photo for seen in rig.run_until(on(1, 12)).seen(1).values()] == [True] * 4


def test_losing_many_archived_days_at_once_is_an_alert(tmp_path, monkeypatch):
    rig = Rig(tmp_path, on(0, 6)).run_until(on(4, 12))

    def disk_usage(_):
        """Something else has grown, and only four days' frames make up for it."""
        return SimpleNamespace(free=500_000_000 if rig.photos(3) else 2_000_000_000)

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    rig.run_until(on(4, 13))
    assert [len(rig.photos(day)) for day in (3, 4)] == [0, 4]
    assert rig.rig_alerts() == [("disk_low", 4)]


@pytest.mark.parametrize("damaged", [False, True])
def test_a_bundle_is_picked_up_between_rounds_and_outlives_damage(tmp_path, damaged):
    rig = Rig(tmp_path, on(0, 6))
    rig.clock.at(on(0, 12), lambda: shutil.copytree(DEMO_BUNDLE, rig.state.models))
    if damaged:
        rig.clock.at(on(1, 12), lambda: (rig.state.models / "bundle.json").write_text("{"))
    rig.run_until(on(2, 12))
    methods = [{s.method for s in history.states_on(rig.db, on(day, 0).date())} for day in range(3)]
    assert ["models" in used for used in methods] == [False, True, True]
    assert rig.rig_alerts() == [("models_unusable", 2)] * damaged
