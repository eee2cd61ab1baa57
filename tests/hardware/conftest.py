import sys

import pytest

from tests.hardware.emulators.bridge import Bridge
from tests.hardware.emulators.grbl import GrblEmulator
from tests.hardware.emulators.pi import picamera2
from tests.hardware.emulators.video import VideoDevice
from tests.hardware.emulators.world import World


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    """Only waits that end in failure, or in a second try, are shortened."""
    monkeypatch.setattr("edge.hardware.gantry.grbl.BOOT_SECONDS", 0.15)
    monkeypatch.setattr("edge.hardware.gantry.grbl.STATUS_SECONDS", 0.01)
    monkeypatch.setattr("edge.hardware.thermal.serial_thermal.BUSY_SECONDS", 0.01)


@pytest.fixture
def world():
    return World()


@pytest.fixture
def bridge(tmp_path, world):
    with Bridge(tmp_path / "bridge", world, size=(64, 48)) as bridge:
        yield bridge


@pytest.fixture
def plug_in(world, tmp_path, monkeypatch):
    return lambda model: VideoDevice(world, model, tmp_path, monkeypatch)


@pytest.fixture
def grbl(tmp_path):
    with GrblEmulator(tmp_path / "grbl") as grbl:
        yield grbl
    assert grbl.violations == []


@pytest.fixture
def pi(monkeypatch, world):
    """The fake Picamera2 class, whose attributes describe the camera."""
    monkeypatch.setitem(sys.modules, "picamera2", picamera2)
    for name in ("plugged", "in_use", "has_lens", "can_focus", "memory"):
        monkeypatch.setattr(picamera2.Picamera2, name, getattr(picamera2.Picamera2, name))
    monkeypatch.setattr(picamera2.Picamera2, "world", world)
    return picamera2.Picamera2
