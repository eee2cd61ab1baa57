from pathlib import Path

import cv2
import pytest

from edge.config.loading import load_config
from edge.config.scene import Alignment
from edge.hardware.drivers import open_camera
from edge.simulator.camera import Optics
from edge.store.state_folder import StateFolder
from edge.vision.overlay import CYAN
from tests.hardware.emulators.thermapp import SERIAL, ThermAppDevice
from tests.hardware.emulators.world import World
from tests.setup.test_doctor import UNPLUGGED

STATIONS = {
    "gantry": "{type: simulated}",
    "grid": None,
    "plants": "[{id: A01, at: [-10, -20]}, {id: A02, at: [-90, -20]}]",
}


def test_the_preview_outlines_the_cool_leaves_in_the_thermal_frame(edge_rig, write_config):
    write_config()
    code, output = edge_rig("preview", "--out", "aim.png")
    assert code == 0 and output.count("canopy") == 4
    picture = cv2.imread("aim.png")
    assert picture.shape == (900, 2400, 3)
    thermal = picture[:860, 1200:]
    outline = cv2.inRange(thermal, (200, 200, 0), (*CYAN[:2], 90))
    to_outline = cv2.distanceTransform(~outline, cv2.DIST_L2, 3)
    assert to_outline[thermal.max(axis=2) < 40].max() < 80


def test_one_dead_camera_leaves_the_others_picture(edge_rig, write_config):
    write_config(camera=UNPLUGGED)
    code, output = edge_rig("preview")
    assert code == 0 and "the camera is not connected" in output
    assert cv2.imread("preview.jpg").shape == (900, 1200, 3)


def test_with_no_picture_nothing_is_saved(edge_rig, write_config):
    write_config(camera=UNPLUGGED, thermal=None)
    assert edge_rig("preview")[0] == 1 and not Path("preview.jpg").exists()


def test_what_is_under_an_unmoved_gantry_gets_no_name(edge_rig, write_config):
    write_config(**STATIONS)
    assert "A0" not in edge_rig("preview")[1]
    assert "A02: covers" in edge_rig("preview", "--move-to", "A02")[1]
    assert edge_rig("preview", "--move-to", "A03")[0] == 2


@pytest.mark.parametrize("command", ["preview", "calibrate"])
def test_the_daemons_devices_are_left_alone(edge_rig, write_config, command):
    with StateFolder(load_config(write_config())).lock():
        code, output = edge_rig(command)
    assert code == 1 and "systemctl stop" in output


def test_calibration_stores_the_true_alignment(edge_rig, write_config):
    state = StateFolder(load_config(write_config(**STATIONS)))
    assert edge_rig("calibrate", "--move-to", "A01,A02")[0] == 0
    found, true = state.alignment(), Optics().alignment
    assert (found.x, found.y, found.width) == pytest.approx((true.x, true.y, true.width), abs=0.015)


@pytest.mark.parametrize("keys", [{"thermal": UNPLUGGED}, {"plants": None, "grid": None}])
def test_a_failed_calibration_keeps_the_old_one(edge_rig, write_config, keys):
    state = StateFolder(load_config(write_config(**keys)))
    state.save_alignment(old := Alignment(x=0.4, y=0.4, width=0.5))
    assert edge_rig("calibrate")[0] == 1
    assert state.alignment() == old


def test_a_covered_lens_is_stored_under_the_cameras_serial(edge_rig, write_config, monkeypatch):
    def in_this_process(settings, folder, tick):
        driver = open_camera(settings, folder)
        driver.call = lambda method: getattr(driver, method)()
        return driver

    ThermAppDevice(World(), monkeypatch).covered = True
    monkeypatch.setattr("edge.setup.calibration.ChildCamera", in_this_process)
    state = StateFolder(load_config(write_config(thermal="{type: thermapp}")))
    assert edge_rig("calibrate", "--lens-covered")[0] == 0
    assert (state.path / "thermapp" / f"{SERIAL}-cover.npz").exists()
