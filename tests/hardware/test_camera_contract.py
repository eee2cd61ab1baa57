"""What every camera must do, whatever is behind it."""

import json
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

import cv2
import numpy as np
import pytest

from edge.config import devices
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.frames import Thermal
from edge.hardware.device import DeviceError
from edge.hardware.drivers import open_camera
from edge.hardware.simulated import SimulatedRig
from edge.hardware.simulated_bench import ConfiguredBench
from tests.hardware.emulators import video
from tests.hardware.emulators.bridge import Bridge
from tests.hardware.emulators.thermapp import ThermAppDevice, write_factory_files

VIDEO = {
    "webcam": (video.WEBCAM, devices.Webcam(device="/dev/video9", size=(320, 240))),
    "lepton": (video.LEPTON, devices.Lepton()),
    "lepton with telemetry": (video.LEPTON_TELEMETRY, devices.Lepton()),
    "p2pro": (video.P2PRO, devices.P2Pro()),
    "tc001": (video.P2PRO, devices.TC001()),
    "y16": (
        video.PLAIN_Y16,
        devices.Y16(device="/dev/video9", size=(320, 256), kelvin_per_count=0.04),
    ),
}
CAMERAS = [*VIDEO, "picamera2", "thermapp", "serial", "simulated camera", "simulated thermal"]


@dataclass
class Rig:
    open: Callable
    unplug: Callable
    move: Callable
    truth: Callable


def simulated_rig(role):
    plants = [Plant(id="A"), Plant(id="B")]
    outage = devices.Outage(kind="unplug", start=datetime(2026, 5, 1, 9), end=datetime.max)
    block = devices.SimulatedCamera(outages=(outage,))
    config = Config(rig="r", plants=tuple(plants), camera=block, thermal=block)
    times = [datetime(2026, 5, 1, 8)]
    rig = SimulatedRig(config, lambda: times[-1], lambda seconds: None)

    def move():
        plants.reverse()
        rig.aim(plants[:1], times[0])

    def truth():
        return ConfiguredBench(config, times[0].date()).view(plants[:1], times[0])[role != "camera"]

    move()
    return Rig(lambda: rig.open(role), lambda: times.append(outage.start), move, truth)


@pytest.fixture(params=CAMERAS)
def rig(request, world, pi, tmp_path, monkeypatch):
    name = request.param
    if name.startswith("simulated"):
        return simulated_rig(name.split()[1])
    size = (384, 288)
    if name in VIDEO:
        model, block = VIDEO[name]
        unplug, size = video.VideoDevice(world, model, tmp_path, monkeypatch).unplug, model["size"]
    elif name == "picamera2":
        block, unplug = devices.PiCamera(size=size), lambda: setattr(pi, "plugged", False)
    elif name == "thermapp":
        write_factory_files(tmp_path / "thermapp")
        block, unplug = devices.ThermApp(), ThermAppDevice(world, monkeypatch).unplug
    else:
        bridge = Bridge(tmp_path / "port", world)
        block, unplug = devices.SerialThermal(port=bridge.port), bridge.unplug
        request.addfinalizer(unplug)
    truth = world.celsius if isinstance(block, devices.RealThermal) else world.bgr
    return Rig(lambda: open_camera(block, tmp_path), unplug, world.move, lambda: truth(*size))


def assert_shows(reading, truth):
    if isinstance(reading.content, Thermal):
        values = reading.content.values
        assert reading.content.celsius and values.dtype == np.float32
        assert values.shape == truth.shape
        assert np.abs(values - truth).mean() < 0.06  # one frame's noise alone would give 0.08
        assert np.abs(values - truth).max() < 0.5
    else:
        pixels = cv2.imdecode(np.frombuffer(reading.content, np.uint8), cv2.IMREAD_COLOR)
        assert pixels.shape == truth.shape
        assert cv2.absdiff(pixels, truth).mean() < 4


def test_shows_what_is_there_now_and_nothing_from_before_a_move(rig):
    camera = rig.open()
    for _ in range(3):
        assert_shows(camera.read(), rig.truth())
        rig.move()
    camera.close()


def test_a_reading_can_cross_a_pipe_and_its_settings_fit_the_archive(rig):
    camera = rig.open()
    reading = pickle.loads(pickle.dumps(camera.read()))
    camera.close()
    assert reading.settings
    assert json.loads(json.dumps(reading.settings, allow_nan=False)) == reading.settings


def test_closing_frees_it_for_the_next_user(rig):
    rig.open().close()
    camera = rig.open()
    assert_shows(camera.read(), rig.truth())
    camera.close()


def test_unplugging_is_a_fault_and_so_is_opening_it_then(rig):
    camera = rig.open()
    camera.read()
    rig.unplug()
    with pytest.raises(DeviceError):
        camera.read()
    camera.close()
    with pytest.raises(DeviceError, match="is not connected"):
        rig.open()
