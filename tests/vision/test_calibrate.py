import numpy as np
import pytest

from edge.config.scene import Alignment, Scene
from edge.core.errors import InputError
from edge.simulator.camera import Optics
from edge.vision.agreement import common_alignment
from edge.vision.calibrate import calibrate
from edge.vision.pots import find_pots
from tests.vision.scenes import camera, sight, true_canopy_c, with_photo


@pytest.mark.parametrize(("times", "degrees"), [(7, 4), (1, 178)])
def test_a_calibrated_rig_measures_other_plants(times, degrees):
    true = Alignment(x=0.51, y=0.5, width=1 / times, degrees=degrees)
    size = (2000, 1500) if times > 1 else (640, 480)
    rig = camera(Optics(photo_size=size, zoom_out=times, alignment=true))
    found = calibrate([rig.shoot("A01", 9).capture]).alignment
    assert (found.x, found.y, found.width) == pytest.approx((true.x, true.y, true.width), rel=0.02)
    pair = rig.shoot("C02", 4)
    canopy_c = sight(pair.capture, Scene(alignment=found)).observation.canopy_c
    assert canopy_c == pytest.approx(true_canopy_c(pair), abs=0.2)


def test_calibration_says_why_it_failed():
    rig = camera()
    pair = rig.shoot("A01", 9)
    moved = rig.shoot("A02", 9, alignment=Alignment(x=0.4, y=0.5, width=0.7))
    for captures, reason in (
        ([], "no capture has both"),
        ([with_photo(pair.capture, pair.photo * 0)], "too dark"),
        ([pair.capture, moved.capture], "different ways"),
    ):
        with pytest.raises(InputError, match=reason):
            calibrate(captures)


def test_only_a_majority_makes_a_common_alignment():
    def at(x, degrees=0):
        return Alignment(x=x, y=0.5, width=0.9, degrees=degrees)

    assert common_alignment([at(0.5), at(0.51), None, at(0.7), at(0.505)]) == at(0.505)
    assert common_alignment([at(0.5, 179.5), at(0.5, -179.5)]) == at(0.5, 180)
    assert common_alignment([at(0.4), at(0.5), at(0.6)]) is None
    assert common_alignment([]) is None


def test_pots_are_found_in_reading_order():
    rig = camera(Optics(photo_size=(1200, 900)))
    regions = find_pots(rig.shoot_bench(8, columns=4).photo)
    found, true = np.array(regions), np.array([plant.region for plant in rig.grid(columns=4)])
    centres = [boxes[:, :2] + boxes[:, 2:] / 2 for boxes in (found, true)]
    assert centres[0] == pytest.approx(centres[1], abs=0.04)
    assert find_pots(np.full((300, 400, 3), 128, np.uint8)) == []
