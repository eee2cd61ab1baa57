import numpy as np
import pytest

from edge.config.devices import Y16, Lepton, P2Pro
from edge.hardware.device import DeviceError
from edge.hardware.thermal.uvc import UvcThermalDriver
from tests.hardware.emulators import video


def test_frames_from_before_a_shutter_event_are_not_mixed_with_those_after(plug_in, world):
    device = plug_in(video.LEPTON)
    camera = UvcThermalDriver(Lepton())
    camera.read()
    device.level, device.shutter_in = 2.0, 6
    values = camera.read().content.values
    assert device.shutter_in is None
    assert np.abs(values - world.celsius(160, 120)).mean() < 0.06


@pytest.mark.parametrize("failure", ["frozen_frames", "junk_frames"])
def test_a_picture_that_never_lives_is_a_fault(plug_in, monkeypatch, failure):
    device = plug_in(video.LEPTON)
    camera = UvcThermalDriver(Lepton())
    camera.read()
    monkeypatch.setattr("edge.hardware.thermal.averaging.FROZEN_SECONDS", 0.02)
    setattr(device, failure, 30_000)
    with pytest.raises(DeviceError, match="frozen"):
        camera.read()


def test_a_lepton_with_its_radiometry_off_gives_no_degrees(plug_in):
    plug_in(video.LEPTON | {"scale": 27})
    with pytest.raises(DeviceError, match="cannot be right"):
        UvcThermalDriver(Lepton()).read()


def test_the_wrong_type_is_named(plug_in):
    plug_in(video.LEPTON)
    with pytest.raises(DeviceError, match="0bda:5830"):
        UvcThermalDriver(P2Pro())
    with pytest.raises(DeviceError, match="does not send 256x384"):
        UvcThermalDriver(P2Pro(device="/dev/video9"))


def test_y16_with_no_scale_stays_in_counts(plug_in):
    plug_in(video.PLAIN_Y16)
    thermal = UvcThermalDriver(Y16(device="/dev/video9", size=(320, 256))).read().content
    assert not thermal.celsius
    assert thermal.values[-1, -1] == pytest.approx(303.15 * 25, abs=5)


@pytest.mark.parametrize(
    ("keys", "corner"),
    [
        ({}, "top left"),
        ({"mirror": True}, "top right"),
        ({"rotate": 90}, "top right"),
        ({"rotate": 180}, "bottom right"),
        ({"mirror": True, "rotate": 270}, "top left"),
    ],
)
def test_the_frame_is_mirrored_and_then_turned_clockwise(plug_in, keys, corner):
    plug_in(video.LEPTON)
    values = UvcThermalDriver(Lepton(**keys)).read().content.values
    down, across = np.argwhere(values < 27).mean(axis=0) / values.shape
    assert f"{'top' if down < 0.5 else 'bottom'} {'left' if across < 0.5 else 'right'}" == corner
