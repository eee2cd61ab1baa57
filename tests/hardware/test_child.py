"""Real child processes, with a picamera2 that hangs or crashes on demand."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from edge.config.devices import PiCamera, SerialThermal
from edge.hardware.child import ChildCamera
from edge.hardware.device import DeviceError
from tests.broker import until

SMALL = PiCamera(size=(64, 48))


@pytest.fixture
def failure(tmp_path, monkeypatch):
    here, file = Path(__file__).parent, tmp_path / "failure"
    file.touch()
    monkeypatch.setenv("PYTHONPATH", f"{here / 'emulators' / 'pi'}:{here.parents[1]}")
    monkeypatch.setenv("FAKE_PICAMERA2_FAILURE", str(file))
    monkeypatch.setattr("edge.hardware.child.CLOSE_SECONDS", 0.5)
    return file.write_text


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize(
    ("kind", "words"),
    [("hang", "did not answer within"), ("crash", "crashed"), ("bug", "KeyError")],
)
def test_a_failing_driver_is_a_fault_and_leaves_no_process(failure, tmp_path, kind, words):
    ticks = []
    camera = ChildCamera(SMALL, tmp_path, lambda: ticks.append(1))
    assert camera.read().content.startswith(b"\xff\xd8")
    failure(f"{kind} in capture, hang in close")
    camera._timeout = 0.3 if kind == "hang" else 30
    with pytest.raises(DeviceError, match=words):
        camera.read()
    camera.close()
    assert not is_running(camera.pid)
    assert ticks or kind != "hang"


def test_a_hang_at_opening_is_killed(failure, tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess,
        "Popen",
        lambda *args, **keys: started.append(start(*args, **keys)) or started[0],
    )
    failure("hang in open")
    with pytest.raises(DeviceError, match="did not answer within 1 s"):
        ChildCamera(PiCamera(timeout_seconds=1), tmp_path, lambda: None)
    assert started[0].returncode == -signal.SIGKILL


def test_a_drivers_own_words_reach_the_parent(tmp_path):
    with pytest.raises(DeviceError, match="is not connected at") as fault:
        ChildCamera(SerialThermal(port=str(tmp_path / "none")), tmp_path, lambda: None)
    assert "by-id" in fault.value.remedy


def test_a_child_that_hangs_does_not_outlive_a_killed_parent(failure, tmp_path):
    script = (
        "from edge.config import devices; from edge.hardware import child; import time\n"
        "camera = child.ChildCamera(devices.PiCamera(size=(64, 48)), None, lambda: None)\n"
        "print(camera.pid, flush=True); time.sleep(60)"
    )
    failure("hang in close")
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        child = int(parent.stdout.readline())
        assert is_running(child)
        os.kill(parent.pid, signal.SIGKILL)
    until(lambda: not is_running(child))


@pytest.mark.parametrize(
    "driver", ["cameras.picamera", "thermal.serial_thermal", "thermal.thermapp.camera"]
)
def test_children_stay_lean(driver):
    script = f"import sys, edge.hardware.child_main, edge.hardware.{driver}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert not {b"cv2", b"yaml", b"sqlite3", b"click", b"edge.config.rig"} & set(loaded.split())
