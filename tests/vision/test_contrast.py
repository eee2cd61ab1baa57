"""A fixed rig's alignment stands unless the frame contradicts it."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from edge.config.scene import Alignment, Scene
from edge.core.frames import Thermal
from edge.recordings.archive.frames import write_shot
from edge.simulator.camera import Optics
from edge.vision.agreement import LearnedAlignment
from edge.vision.observe import observe
from tests.commands import payloads, run
from tests.vision.scenes import LONE, camera, crowded, dead_pump, sight, true_canopy_c, with_thermal

FIXED = Optics().alignment
WIDE = Optics(photo_size=(1280, 960))


def observations(capture, plants, prior=FIXED):
    return [one.observation for one in observe(capture, plants, Scene(), prior).looks]


def true_leaves_c(pair):
    return [moment.leaf_c + moment.camera_offset_c for moment in pair.moments]


@pytest.mark.parametrize("size", [(384, 288), (160, 120)])
def test_leaves_as_warm_as_the_floor_are_measured_and_teach_nothing(size):
    rig = camera(Optics(thermal_size=size), watering=dead_pump)
    pairs = [rig.shoot(plant, 9) for plant in rig.bench.ids[:6]]
    seen = [observe(pair.capture, LONE, Scene(alignment=FIXED)) for pair in pairs]
    found = [one.looks[0].observation.canopy_c for one in seen]
    assert found == pytest.approx(list(map(true_canopy_c, pairs)), abs=0.3)
    assert None in [one.alignment for one in seen]


@pytest.mark.parametrize("thirsty", ["ABCD", "CD"])
def test_so_are_all_or_some_plants_of_a_shared_view(thirsty):
    rig = camera(WIDE, watering=lambda plant, _: float(plant[0] not in thirsty))
    pair = rig.shoot_bench(9, columns=4)
    found = [seen.canopy_c for seen in observations(pair.capture, rig.grid(4))]
    assert found == pytest.approx(true_leaves_c(pair), abs=0.5)


@pytest.mark.parametrize("pitch", [70, 150])
@pytest.mark.parametrize("water", [0, 1])
def test_a_closed_canopy_gives_temperatures(water, pitch):
    pair, plants = crowded(camera(WIDE, watering=lambda *_: water), 14, pitch)
    found = observations(pair.capture, plants)
    assert [seen.canopy_c for seen in found] == pytest.approx([true_canopy_c(pair)] * 12, abs=0.7)
    assert pitch > 70 or {seen.floor_c for seen in found} == {None}


@pytest.mark.parametrize("water", [0, 1])
def test_a_camera_knocked_beyond_the_search_does_not_read_the_floor(water):
    rig = camera(watering=lambda *_: water)
    for plant, x in zip(rig.bench.ids, (0.1, 0.6, 0.8, 0.9), strict=False):
        pair = rig.shoot(plant, 5, alignment=Alignment(x=x, y=0.3, width=0.94, degrees=25))
        assert "does not line up" in sight(pair.capture, prior=FIXED).observation.thermal_problem
    rig = camera(WIDE, watering=lambda *_: water)
    pair = rig.shoot_bench(9, columns=4)
    moved = with_thermal(pair.capture, np.roll(pair.thermal[::-1], 35, axis=1))
    assert not any(seen.has_thermal for seen in observations(moved, rig.grid(4)))


def test_what_is_learned_follows_the_cameras_and_ends_when_they_come_loose():
    def after(learned, *places):
        for x in places:
            learned = learned.after(x and Alignment(x=x, y=0.5, width=1))
        return learned

    assert after(LearnedAlignment(), 0.5, 0.5, 0.5, None).alignment is None
    fixed = after(LearnedAlignment(), 0.5, 0.5, 0.5, 0.5)
    assert after(fixed, None, None, None, None, 0.7).alignment.x == 0.5
    assert after(fixed, 0.53, 0.53, 0.53).alignment.x == 0.53
    assert after(fixed, 0.7, 0.3, 0.6).alignment is None


def test_a_folder_learns_the_alignment_for_a_dead_pump_in_this_run_and_the_next(tmp_path):
    rig = camera(WIDE, watering=lambda _, day: float(day < 4))
    folder, config = tmp_path / "frames", tmp_path / "rig.yaml"
    places = ", ".join(f"{{id: {p.id}, region: {list(p.region)}}}" for p in rig.grid(4))
    config.write_text(f"rig: r\nstate_dir: state\nplants: [{places}]\n")
    for days in ((0, 1, 2, 3, 9), (10,)):
        for day in days:
            pair = rig.shoot_bench(day, columns=4)
            jpeg = cv2.imencode(".jpg", pair.photo)[1].tobytes()
            write_shot(folder, "bench", pair.capture.taken, jpeg, Thermal(pair.thermal))
        states = payloads(run("edge-capture", "--json", "--config", config, folder))[-12:]
        found = {state["plant"]: state["canopy_c"] for state in states}
        assert [found[m.plant] for m in pair.moments] == pytest.approx(true_leaves_c(pair), abs=0.5)


def test_each_plant_of_a_shared_view_has_its_own_floor():
    rig = camera(WIDE)
    pair, plants = rig.shoot_bench(9, columns=4), rig.grid(4)
    before = observations(pair.capture, plants)
    assert [seen.floor_c for seen in before] == pytest.approx(
        [before[0].surroundings_c] * 12, abs=1
    )

    hosed = np.zeros(pair.thermal.shape, bool)
    hosed[100:200, 90:185] = True  # the place of the sixth plant
    cooled = with_thermal(pair.capture, pair.thermal - 3 * (hosed & (pair.thermal_labels == 0)))
    after = observations(cooled, plants)
    change = [new.floor_c - old.floor_c for old, new in zip(before, after, strict=True)]
    assert change == pytest.approx([0] * 5 + [-3] + [0] * 6, abs=0.4)

    counts = replace(pair.capture, thermal=Thermal(pair.thermal * 30, celsius=False))
    assert {seen.floor_c for seen in observations(counts, plants)} == {None}
    assert sight(rig.shoot("A01", 9).capture).observation.floor_c is None
