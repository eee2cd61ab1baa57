"""A Raspberry Pi camera, through picamera2.

White balance and focus are locked for the round. Exposure is locked until the light has changed
by a quarter, then metered and locked again: the morning sun grows several times stronger.
"""

import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from edge.config.devices import PiCamera
from edge.core.frames import Pixels
from edge.hardware.device import JPEG_QUALITY, DeviceError, Reading, timeout_error

WAIT_SECONDS = 5.0
LIGHT_DRIFT = 1.25

_METERING_FRAMES = 15  # the algorithms take ten to start
_LAG_FRAMES, _MAX_FRAMES = 6, 30  # new controls reach the pictures some frames later
_AF_MANUAL, _AWB_DAYLIGHT = 0, 5
_EXPOSURE = ("ExposureTime", "AnalogueGain")

Metadata = dict[str, Any]


class PiCameraDriver:
    def __init__(self, settings: PiCamera) -> None:
        self._settings = settings
        self._camera = camera = _open(settings.number)
        self._locked: Metadata = {}
        self._metered_light = 0.0
        # BGR888 is picamera2's name for bytes in red, green, blue order, which Pillow wants.
        main = {"size": settings.size or _default_size(camera), "format": "BGR888"}
        try:
            camera.configure(camera.create_still_configuration(main))
        except OSError:
            raise DeviceError(
                "has too little memory for its pictures", "set a smaller `size`, then reboot"
            ) from None
        camera.start()
        if settings.zoom > 1:
            camera.set_controls({"ScalerCrop": _centre_crop(camera, settings.zoom)})

    def read(self) -> Reading[bytes]:
        try:
            if not self._locked:  # not at opening, when the gantry is not yet over a plant
                self._meter()
                self._lock_white_balance()
            self._lock_focus()
            pixels, metadata = self._capture()
            if self._light_has_changed(pixels):
                self._meter()
                pixels, metadata = self._capture()
        except TimeoutError:
            self._camera.cancel_all_and_flush()
            raise DeviceError(
                timeout_error(WAIT_SECONDS).problem, "reseat its ribbon, and check the power supply"
            ) from None
        self._metered_light = self._metered_light or _brightness(pixels)
        jpeg = io.BytesIO()
        Image.fromarray(pixels).save(jpeg, "JPEG", quality=JPEG_QUALITY)
        recorded = {
            "exposure_us": metadata["ExposureTime"],
            "gain": round(metadata["AnalogueGain"], 3),
            "colour_gains": [round(gain, 3) for gain in metadata["ColourGains"]],
            "lens_position": metadata.get("LensPosition"),
        }
        return Reading(jpeg.getvalue(), recorded)

    def close(self) -> None:
        self._camera.close()

    def _capture(self) -> tuple[Pixels, Metadata]:
        # flush: only a frame whose exposure began after this call, and so after the move.
        request = self._camera.capture_request(flush=True, wait=WAIT_SECONDS)
        try:
            return request.make_array("main"), request.get_metadata()
        finally:
            request.release()

    def _light_has_changed(self, pixels: Pixels) -> bool:
        if self._settings.exposure_us or not self._metered_light:
            return False
        return not 1 / LIGHT_DRIFT < _brightness(pixels) / self._metered_light < LIGHT_DRIFT

    def _meter(self) -> None:
        self._metered_light = 0.0
        if self._settings.exposure_us:
            self._lock({"ExposureTime": self._settings.exposure_us, "AnalogueGain": 1.0})
        else:
            self._camera.set_controls(dict.fromkeys(_EXPOSURE, 0))  # 0 means automatic
            self._lock(self._settled(_EXPOSURE))

    def _lock_white_balance(self) -> None:
        if self._settings.colour_gains:
            self._lock({"ColourGains": self._settings.colour_gains})
        else:  # left free, the white balance would turn a picture full of leaves grey
            self._camera.set_controls({"AwbMode": _AWB_DAYLIGHT})
            self._lock(self._settled(("ColourGains",)))

    def _lock_focus(self) -> None:
        if "LensPosition" in self._locked or "AfMode" not in self._camera.camera_controls:
            return
        position = self._settings.lens_position
        if position is None:
            if not self._camera.autofocus_cycle(wait=2 * WAIT_SECONDS):
                return  # nothing to focus on; the next plant may do better
            position = self._metadata_after(1)["LensPosition"]
        self._camera.set_controls({"AfMode": _AF_MANUAL})
        self._lock({"LensPosition": position})

    def _settled(self, names: tuple[str, ...]) -> Metadata:
        """What the camera's own algorithm chooses, once it has stopped changing."""
        latest = self._metadata_after(_METERING_FRAMES)

        def steady(metadata: Metadata) -> bool:
            nonlocal latest
            earlier, latest = latest, metadata
            return all(_is_close(metadata[name], earlier[name], 0.01) for name in names)

        self._wait_for(steady)
        return {name: latest[name] for name in names}

    def _lock(self, controls: Metadata) -> None:
        # A sensor rounds or limits what it is asked for; the archive records what it really did.
        self._camera.set_controls(controls)
        self._metadata_after(_LAG_FRAMES)
        self._wait_for(
            lambda now: all(_is_close(now[name], controls[name], 0.03) for name in controls)
        )
        self._locked |= controls

    def _wait_for(self, done: Callable[[Metadata], bool]) -> None:
        for _ in range(_MAX_FRAMES):
            if done(self._metadata_after(1)):
                return

    def _metadata_after(self, frames: int) -> Metadata:
        for _ in range(frames):
            metadata: Metadata = self._camera.capture_metadata(wait=WAIT_SECONDS)
        return metadata


def _open(number: int) -> Any:
    try:
        from picamera2 import Picamera2
    except ImportError:
        raise DeviceError(
            "needs picamera2, which is not installed",
            "sudo apt install --no-install-recommends python3-picamera2, and make the virtual "
            "environment with --system-site-packages",
        ) from None
    except ValueError:
        raise DeviceError(
            f"cannot load picamera2, which was built for another numpy than {np.__version__}",
            "pip uninstall numpy in the virtual environment, so that the system's is used",
        ) from None
    if number >= len(Picamera2.global_camera_info()):
        raise DeviceError(
            "is not connected", "power off, reseat its ribbon, then try rpicam-hello --list-cameras"
        )
    try:
        return Picamera2(number)
    except RuntimeError:
        raise DeviceError("cannot be opened", "stop the other program that uses it") from None


def _default_size(camera: Any) -> tuple[int, int]:
    """Half a large sensor: binned, with its whole field of view and a quarter of the memory."""
    width, height = camera.sensor_resolution
    return (width // 4 * 2, height // 4 * 2) if width > 3000 else (width, height)


def _centre_crop(camera: Any, zoom: float) -> tuple[int, ...]:
    left, top, width, height = camera.camera_controls["ScalerCrop"][2]
    margin = (1 - 1 / zoom) / 2
    box = left + width * margin, top + height * margin, width / zoom, height / zoom
    return tuple(map(round, box))


def _brightness(pixels: Pixels) -> float:
    """The mean light on the sensor, with the picture's gamma undone. Never zero."""
    return float(np.mean((pixels[::16, ::16, 1] / 255) ** 2.2)) + 1e-4


def _is_close(value: Any, target: Any, tolerance: float) -> bool:
    pairs = zip(np.ravel(value), np.ravel(target), strict=True)
    return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=0.01) for a, b in pairs)
