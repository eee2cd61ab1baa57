"""Chooses a camera's driver. Each is imported only if used, to keep the child processes small."""

from pathlib import Path
from typing import Any

from edge.config.devices import (
    Y16,
    Lepton,
    P2Pro,
    PiCamera,
    RealCamera,
    SerialThermal,
    ThermApp,
    Webcam,
)
from edge.hardware.device import Sensor


def open_camera(settings: RealCamera, state_dir: Path) -> Sensor[Any]:
    match settings:
        case PiCamera():
            from edge.hardware.cameras.picamera import PiCameraDriver

            return PiCameraDriver(settings)
        case Webcam():
            from edge.hardware.cameras.webcam import WebcamDriver

            return WebcamDriver(settings)
        case ThermApp():
            from edge.hardware.thermal.thermapp.camera import ThermAppDriver

            return ThermAppDriver(settings, state_dir)
        case Lepton() | P2Pro() | Y16():
            from edge.hardware.thermal.uvc import UvcThermalDriver

            return UvcThermalDriver(settings)
        case SerialThermal():
            from edge.hardware.thermal.serial_thermal import SerialThermalDriver

            return SerialThermalDriver(settings)
    raise TypeError(f"no driver for {settings.type}")
