import cv2
import numpy as np
import pytest

from edge.config.scene import Alignment
from edge.simulator.bench import Bench
from edge.simulator.camera import SURFACES, Camera, Optics
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.vision import measures
from edge.vision.masks import JUDGED, OTHER, window


def camera(optics=None, **design):
    return Camera(Bench(Design(plants=8, **design)), optics)


def test_the_frames_agree_with_the_truth_and_with_the_render_free_observations():
    rig = camera(surfaces=True)
    pair, expected = rig.shoot("D01", 12), observations(rig.bench, 12)["D01"]
    moment, leaves = pair.moments[0], pair.thermal_labels == JUDGED
    assert (pair.photo.shape, pair.thermal.shape) == ((480, 640, 3), (288, 384))
    assert pair.true_thermal[leaves].mean() == pytest.approx(moment.leaf_c, abs=0.3)
    assert measures.canopy(pair.thermal, leaves).mean == pytest.approx(expected.canopy_c, abs=0.5)
    assert measures.surface(pair.thermal, SURFACES.wet) == pytest.approx(expected.wet_c, abs=0.7)
    assert measures.surface(pair.thermal, SURFACES.dry) == pytest.approx(expected.dry_c, abs=0.7)
    assert (pair.photo_labels == JUDGED).mean() == pytest.approx(expected.cover, rel=0.15)
    blue, green, red = pair.photo[pair.photo_labels == JUDGED].mean(axis=0)
    assert green > red > blue


@pytest.mark.parametrize("zoom", [1, 7])
def test_the_alignment_says_where_the_thermal_frame_lies(zoom):
    where = Alignment(x=0.5 + 0.03 / zoom, y=0.5 - 0.04 / zoom, width=0.9 / zoom, degrees=12)
    pair = camera(Optics(photo_size=(1280, 960), zoom_out=zoom)).shoot("A01", 12, alignment=where)
    matrix = cv2.getRotationMatrix2D((191.5, 143.5), -where.degrees, where.width * 1280 / 384)
    matrix[:, 2] += where.x * 1280 - 192, where.y * 960 - 144
    thermal = cv2.warpAffine(pair.thermal_labels, matrix, (1280, 960)) > 200
    photo = pair.photo_labels == JUDGED
    assert (thermal & photo).sum() / (thermal | photo).sum() > 0.88


def test_a_seed_repeats_exactly():
    first, second = camera().shoot("B01", 5), camera().shoot("B01", 5)
    assert np.array_equal(first.photo, second.photo)
    assert np.array_equal(first.thermal, second.thermal)


def test_an_empty_pot_has_close_neighbours_but_no_plant():
    rig = camera(Optics(gap=(300, 320)))
    pair = rig.shoot(rig.bench.placed[3], 10, empty=True)
    assert set(np.unique(pair.photo_labels)) == {0, OTHER}


def test_a_cold_floor_makes_the_leaves_the_warmer():
    pair = camera(floor_shift_c=-12).shoot("A01", 5)
    assert pair.thermal[pair.thermal_labels == JUDGED].mean() > np.median(pair.thermal) + 2


def test_each_region_of_a_shared_view_holds_its_own_plant():
    rig = camera()
    gone = rig.bench.placed[4]
    pair = rig.shoot_bench(10, columns=3, empty=[gone])
    plants = rig.grid(3)
    areas = {p.id: (pair.photo_labels[window(p.region, (480, 640))] > 0).sum() for p in plants}
    assert [plant for plant, area in areas.items() if not area] == [gone]
    assert sum(areas.values()) == (pair.photo_labels > 0).sum()


def test_a_confounded_trial_differs_in_light_but_not_in_water():
    rig = camera(confounded=True)
    assert {moment.deficit for moment in rig.bench.round(16)} == {0}
    plain = camera(watering=lambda *_: 1.0)
    assert rig.shoot("D01", 0).photo.mean() < 0.85 * plain.shoot("D01", 0).photo.mean()
