"""Measures what a rig keeps between rounds: its alignment, and a Therm-App's offsets."""

import contextlib
from collections.abc import Sequence

from edge.config.devices import ThermApp
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.errors import EdgeError, InputError
from edge.hardware.child import ChildCamera
from edge.hardware.device import DeviceError
from edge.hardware.devices import NAMES
from edge.setup.snapshot import exclusive_devices, look
from edge.store.state_folder import StateFolder
from edge.vision.calibrate import CALIBRATION_SIDE, Calibration, calibrate

PAIRS = 3


def calibrate_alignment(config: Config, stations: Sequence[Plant]) -> Calibration:
    """A failure leaves the stored alignment as it was."""
    if not (config.camera and config.thermal):
        raise InputError("alignment needs both `camera` and `thermal` in the config")
    captures = []
    with exclusive_devices(config) as devices:
        for n in range(max(PAIRS, len(stations))):
            station = stations[n % len(stations)] if stations else None
            pair = look(config, devices, station, CALIBRATION_SIDE)
            pair.raise_unless(pair.capture.photo and pair.capture.thermal)
            captures.append(pair.capture)
        try:
            found = calibrate(captures, config.segmenter)
        except InputError as error:
            raise EdgeError(
                f"{error} If edge-rig preview shows one picture as the other's mirror image, "
                "change `mirror` under `thermal`."
            ) from None
        StateFolder(config).save_alignment(found.alignment)
    return found


def calibrate_covered_lens(config: Config) -> None:
    if not isinstance(config.thermal, ThermApp):
        raise InputError("--lens-covered is only for a Therm-App that lacks its factory files")
    state = StateFolder(config)
    with state.lock():
        try:
            with contextlib.closing(
                ChildCamera(config.thermal, state.path, lambda: None)
            ) as camera:
                camera.call("measure_cover")
        except DeviceError as fault:
            raise EdgeError(f"{NAMES['thermal']} {fault.problem}: {fault.remedy}") from None
