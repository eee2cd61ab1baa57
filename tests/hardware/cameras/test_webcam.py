import cv2

from edge.config.devices import Webcam
from edge.hardware.cameras.webcam import WebcamDriver
from tests.hardware.emulators import video


def test_a_webcam_is_locked_and_says_how(plug_in):
    device = plug_in(video.WEBCAM)
    reading = WebcamDriver(Webcam(device="/dev/video9", exposure=40, focus=15)).read()
    assert reading.settings == {
        "white_balance_k": 5500,
        "exposure_locked": True,
        "exposure": 40,
        "focus": 15,
    }
    automatic = (cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_AUTO_EXPOSURE)
    assert [device.controls[control] for control in automatic] == [0, 0, 1]


def test_a_webcam_without_the_controls_does_not_claim_to_be_locked(plug_in):
    device = plug_in(video.WEBCAM)
    device.lacks = {cv2.CAP_PROP_AUTO_WB, cv2.CAP_PROP_AUTOFOCUS, cv2.CAP_PROP_EXPOSURE}
    recorded = WebcamDriver(Webcam(device="/dev/video9", exposure=40)).read().settings
    assert not (recorded["white_balance_k"] or recorded["focus"] or recorded["exposure_locked"])
