"""A USB webcam. Webcams differ in their controls, so what could be locked is recorded."""

from typing import Any

import cv2

from edge.config.devices import Webcam
from edge.hardware.device import JPEG_QUALITY, Reading
from edge.hardware.video import Video

_SETTLE_FRAMES = 30
_MANUAL_EXPOSURE, _AUTO_EXPOSURE = 1, 3  # V4L2's menu


class WebcamDriver:
    def __init__(self, settings: Webcam) -> None:
        self._settings = settings
        self._video = Video(settings.device, "MJPG", settings.size)
        self._locked: dict[str, Any] | None = None
        self._video.skip(1)

    def read(self) -> Reading[bytes]:
        if self._locked is None:  # not at opening, when the gantry is not yet over a plant
            self._locked = self._lock()
        self._video.skip(_SETTLE_FRAMES)  # lets the exposure follow a new plant, too
        jpeg = cv2.imencode(".jpg", self._video.frame(), [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])
        exposure = self._video.get(cv2.CAP_PROP_EXPOSURE)
        return Reading(jpeg[1].tobytes(), self._locked | {"exposure": exposure})

    def close(self) -> None:
        self._video.close()

    def _lock(self) -> dict[str, Any]:
        video, settings = self._video, self._settings
        balanced = video.set(cv2.CAP_PROP_AUTO_WB, 0) and video.set(
            cv2.CAP_PROP_WB_TEMPERATURE, settings.white_balance_k
        )
        # Many webcams do not tell what their automatic exposure chose, so it cannot be held.
        if settings.exposure is None:
            video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _AUTO_EXPOSURE)
            exposed = False
        else:
            exposed = video.set(cv2.CAP_PROP_AUTO_EXPOSURE, _MANUAL_EXPOSURE) and video.set(
                cv2.CAP_PROP_EXPOSURE, settings.exposure
            )
        if settings.focus is None and video.set(cv2.CAP_PROP_AUTOFOCUS, 1):
            video.skip(2 * _SETTLE_FRAMES)
        focused = video.set(cv2.CAP_PROP_AUTOFOCUS, 0)
        if settings.focus is not None:
            focused = video.set(cv2.CAP_PROP_FOCUS, settings.focus)
        return {
            "white_balance_k": video.get(cv2.CAP_PROP_WB_TEMPERATURE) if balanced else None,
            "exposure_locked": exposed,
            "focus": video.get(cv2.CAP_PROP_FOCUS) if focused else None,
        }
