import builtins
import sys

import cv2
import numpy as np
import pytest

from edge.config.devices import PiCamera
from edge.hardware.cameras.picamera import PiCameraDriver
from edge.hardware.device import DeviceError


def small_camera(**keys):
    return PiCameraDriver(PiCamera(size=(320, 240), **keys))


def decoded(reading):
    return cv2.imdecode(np.frombuffer(reading.content, np.uint8), cv2.IMREAD_COLOR)


def test_settings_hold_from_plant_to_plant_and_through_a_thin_cloud(pi, world):
    camera = small_camera()
    first = camera.read().settings
    world.move()
    world.light = 0.9
    assert camera.read().settings == first
    assert first["colour_gains"] == [2.0, 1.6] and first["lens_position"] == 1.6
    assert pi.latest.applied["AfMode"] == 0


def test_pictures_stay_alike_as_the_sun_grows_ten_times_stronger(pi, world):
    camera = small_camera()
    means, exposures = [], set()
    for world.light in np.geomspace(0.3, 3, 40):
        reading = camera.read()
        means.append(decoded(reading).mean())
        exposures.add(reading.settings["exposure_us"])
    assert max(means) / min(means) < 1.15
    assert 5 < len(exposures) < 15


def test_another_day_starting_at_another_plant_has_the_same_colours(pi, world):
    colours = []
    for world.light in (0.5, 2):
        camera = small_camera()
        colours.append(decoded(camera.read()).mean(axis=(0, 1)))
        camera.close()
        world.move()
    assert colours[0] == pytest.approx(colours[1], abs=2)


def test_values_in_the_config_are_never_changed(pi, world):
    camera = small_camera(exposure_us=2600, colour_gains=(1.5, 2.5), lens_position=2)
    camera.read()
    world.light = 3
    assert camera.read().settings == {
        "exposure_us": 2600,
        "gain": 1.12,
        "colour_gains": [1.5, 2.5],
        "lens_position": 2,
    }


def test_a_fixed_lens_is_not_asked_to_focus(pi):
    pi.has_lens = False
    assert small_camera(lens_position=2).read().settings["lens_position"] is None


def test_a_failed_focus_is_tried_again_at_the_next_plant(pi):
    pi.can_focus = False
    camera = small_camera()
    assert camera.read().settings["lens_position"] == 1.0
    pi.can_focus = True
    assert camera.read().settings["lens_position"] == 1.6


def test_the_default_size_is_half_the_sensor_and_zoom_takes_the_middle(pi):
    PiCameraDriver(PiCamera(zoom=2))
    assert pi.latest.config["main"]["size"] == (2304, 1296)
    for _ in range(5):
        pi.latest.capture_metadata(wait=1)
    assert pi.latest.applied["ScalerCrop"] == (1152, 648, 2304, 1296)


@pytest.mark.parametrize(
    ("failure", "words"), [({"memory": 1e5}, "too little memory"), ({"in_use": True}, "be opened")]
)
def test_failure_at_opening_is_named(pi, failure, words):
    for name, value in failure.items():
        setattr(pi, name, value)
    with pytest.raises(DeviceError, match=words):
        small_camera()


def test_a_missing_library_names_the_apt_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(DeviceError, match="python3-picamera2"):
        small_camera()


def test_the_numpy_clash_is_told_from_a_missing_library(monkeypatch):
    real_import = builtins.__import__

    def clashing(name, *rest, **keys):
        if name == "picamera2":
            raise ValueError("numpy.dtype size changed")
        return real_import(name, *rest, **keys)

    monkeypatch.setattr(builtins, "__import__", clashing)
    with pytest.raises(DeviceError, match="built for another numpy"):
        small_camera()
