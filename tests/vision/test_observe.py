from dataclasses import replace

import cv2
import msgspec
import numpy as np
import pytest
from msgspec.structs import astuple

from edge.config.scene import Alignment, Plant, Scene
from edge.core.observation import Observation
from edge.simulator.camera import SURFACES, Optics
from edge.vision.masks import JUDGED
from edge.vision.observe import observe
from edge.vision.photo import photo_side
from tests.vision.scenes import (
    LONE,
    camera,
    overlap,
    sight,
    true_canopy_c,
    with_photo,
    with_thermal,
)


def test_every_measure_matches_the_truth():
    pair = camera(surfaces=True, air_sensor=True).shoot("D01", 10)
    moment, offset = pair.moments[0], pair.moments[0].camera_offset_c
    seen = observe(pair.capture, LONE, Scene(surfaces=SURFACES))
    found, frames = seen.looks[0].observation, seen.looks[0].frames
    assert (found.problems, found.flags) == ([], ())
    assert overlap(seen.labels == JUDGED, pair.photo_labels == JUDGED) > 0.9
    assert found.cover == pytest.approx((pair.photo_labels == JUDGED).mean(), rel=0.08)
    assert found.colour.a < -10 < 10 < found.colour.b
    assert found.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)
    assert 0 < found.canopy_spread_c < 1
    assert found.minus_contour_c < 0  # the outline is mixed with the warmer floor
    assert found.surroundings_c == pytest.approx(moment.floor_c + offset, abs=1)
    assert found.wet_c == pytest.approx(moment.wet_c + offset, abs=0.3)
    assert found.dry_c == pytest.approx(moment.dry_c + offset, abs=0.3)
    true_cwsi = (moment.leaf_c - moment.wet_c) / (moment.dry_c - moment.wet_c)
    assert found.cwsi == pytest.approx(true_cwsi, abs=0.05)
    assert found.air_c == pair.capture.air.celsius
    assert (pair.thermal_labels[frames.thermal_mask] == JUDGED).mean() > 0.99
    assert frames.photo.shape == pair.photo.shape
    assert msgspec.json.decode(msgspec.json.encode(found), type=Observation) == found


@pytest.mark.parametrize("floor_shift_c", [0, -12], ids=["cool leaves", "warm leaves"])
@pytest.mark.parametrize(
    ("size", "x", "y", "width", "degrees"),
    [
        ((384, 288), 0.64, 0.37, 1.0, 10),
        ((384, 288), 0.4, 0.6, 2.0, -9),
        ((640, 512), 0.5, 0.5, 0.52, -10),
        ((160, 120), 0.36, 0.5, 1.2, 4),
        ((80, 60), 0.55, 0.45, 0.65, -5),
    ],
)
def test_hand_held_pairs_line_up(floor_shift_c, size, x, y, width, degrees):
    true = Alignment(x=x, y=y, width=width, degrees=degrees)
    rig = camera(Optics(thermal_size=size), floor_shift_c=floor_shift_c)
    pair = rig.shoot("B02", 12, alignment=true)
    seen = observe(pair.capture, LONE, Scene())
    assert (seen.alignment.x, seen.alignment.y) == pytest.approx((x, y), abs=0.015)
    assert seen.alignment.width == pytest.approx(width, rel=0.04)
    assert seen.alignment.degrees == pytest.approx(degrees, abs=1.5)
    assert seen.looks[0].observation.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("other", ["A02", "B01", "C03", "D02", "empty"])
def test_another_pots_thermal_frame_gives_no_temperature(other, calibrated):
    rig = camera()
    wrong = rig.shoot("A01", 9, empty=True) if other == "empty" else rig.shoot(other, 9)
    scene = Scene(alignment=rig.optics.alignment if calibrated else None)
    found = sight(with_thermal(rig.shoot("A01", 9).capture, wrong.thermal), scene).observation
    assert "does not line up" in found.thermal_problem
    assert found.has_photo
    assert not found.has_thermal


def test_a_bumped_camera_is_found_again():
    rig = camera()
    pair = rig.shoot("A01", 9, alignment=Alignment(x=0.4, y=0.58, width=0.8, degrees=-6))
    found = sight(pair.capture, Scene(alignment=rig.optics.alignment)).observation
    assert found.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


def test_a_plant_cut_by_the_thermal_frame_is_flagged():
    pair = camera().shoot("A01", 16, alignment=Alignment(x=0.5, y=0.64, width=0.55))
    found = sight(pair.capture).observation
    assert found.flags == ("cut_off",)
    assert found.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


def test_dead_pixels_do_not_move_the_temperature():
    pair = camera().shoot("A01", 9)
    dead = np.random.default_rng(0).random(pair.thermal.shape) < 0.001
    found = sight(with_thermal(pair.capture, np.where(dead, 600, pair.thermal))).observation
    assert found.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


def test_an_empty_pot_is_empty():
    found = sight(camera().shoot("A01", 9, empty=True).capture).observation
    assert found.flags == ("empty",)
    assert "no plant" in found.photo_problem
    assert not (found.has_photo or found.has_thermal)


def test_either_camera_works_alone():
    pair = camera().shoot("A01", 9)
    photo_only = sight(replace(pair.capture, thermal=None)).observation
    assert (photo_only.has_photo, photo_only.has_thermal, photo_only.problems) == (True, False, [])
    for capture in (replace(pair.capture, photo=None), with_photo(pair.capture, pair.photo * 0.05)):
        found = sight(capture).observation
        assert not found.has_photo
        assert found.canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


def test_wet_soil_is_no_plant_in_a_thermal_frame_alone():
    found = sight(replace(camera().shoot("A01", 9, empty=True).capture, photo=None)).observation
    assert "no plant can be told" in found.thermal_problem
    assert not found.has_thermal


def test_missing_frames_keep_their_reasons():
    capture = replace(
        camera().shoot("A01", 0).capture,
        photo=None,
        thermal=None,
        photo_problem="cut short",
        thermal_problem="unplugged",
    )
    assert sight(capture).observation.problems == ["cut short", "unplugged"]


def test_raw_counts_give_an_index_and_never_degrees():
    pair = camera(surfaces=True).shoot("C01", 9)
    scene, counts = Scene(surfaces=SURFACES), with_thermal(pair.capture, pair.thermal * 30, False)
    found = sight(counts, scene).observation
    assert found.cwsi == pytest.approx(sight(pair.capture, scene).observation.cwsi, abs=0.01)
    assert {found.canopy_c, found.surroundings_c, found.wet_c, found.minus_contour_c} == {None}

    dried_out = msgspec.structs.replace(SURFACES, wet=SURFACES.dry)
    for surfaces in (Scene().surfaces, dried_out):
        found = sight(counts, Scene(surfaces=surfaces)).observation
        assert "raw counts" in found.thermal_problem
        assert not found.has_thermal


def test_a_bench_in_one_view():
    rig = camera(Optics(photo_size=(1200, 900), thermal_size=(640, 512)))
    plants = rig.grid(columns=4)
    pair = rig.shoot_bench(12, columns=4, empty=[plants[5].id])
    both = observe(pair.capture, plants, Scene())
    dark = observe(with_photo(pair.capture, pair.photo * 0), plants, Scene(), both.alignment)
    assert both.looks[5].observation.flags == ("empty",)
    for seen in (both, dark):
        found = [look.observation.canopy_c for look in seen.looks]
        true = [moment.leaf_c + moment.camera_offset_c for moment in pair.moments]
        assert found == pytest.approx([*true[:5], None, *true[6:]], abs=0.6)

    unplaced = observe(with_photo(pair.capture, pair.photo * 0), plants, Scene())
    assert "place in the thermal frame is unknown" in unplaced.looks[0].observation.thermal_problem


def test_a_large_photo_of_a_bench_is_lined_up_where_the_cameras_are():
    rig = camera(Optics(photo_size=(1600, 1200)))
    pair = rig.shoot_bench(12, columns=4)
    seen = observe(pair.capture, rig.grid(columns=4), Scene())
    assert astuple(seen.alignment)[:3] == pytest.approx(astuple(pair.alignment)[:3], abs=0.004)


def test_small_plants_are_decoded_larger_within_a_bound():
    def side(share):
        return photo_side([Plant(id="a", region=(0, 0, share, share))], Scene())

    assert photo_side(LONE, Scene()) == side(1) < side(0.2) < side(0.01) == side(0.001)


def test_real_empty_scenes_hold_no_plant(shared_data):
    capture = camera().shoot("A01", 0).capture
    paths = sorted((shared_data / "pots-empty").glob("*.jpg"))
    assert paths
    for path in paths:
        counts = np.loadtxt(str(path.with_suffix(".pgm")).replace("_VL_", "_IR_"), skiprows=3)
        photo = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2)
        real = with_thermal(with_photo(capture, photo), counts / 30 - 240)
        assert sight(real).observation.flags == ("empty",)
        assert not sight(replace(real, photo=None)).observation.has_thermal
