import shutil
import subprocess
from pathlib import Path

import pytest

from edge.config.loading import SYSTEM_CONFIG, SYSTEM_STATE
from tests.needs import need

FOLDER = Path(__file__).resolve().parents[2] / "systemd"
UNIT = FOLDER / "edge-capture.service"
LONGEST_SILENCE_S = 150


def values(key):
    lines = (line.partition("=") for line in UNIT.read_text().splitlines())
    return [word for name, _, value in lines if name == key for word in value.split()]


def analyze(*arguments):
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_the_exposure_is_at_most_3():
    result = analyze("security", "--offline=true", "--threshold=30", UNIT)
    assert result.returncode == 0, result.stdout + result.stderr


def test_systemd_understands_every_line(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace(values("ExecStart")[0], "/bin/true"))
    result = analyze("verify", "--man=no", unit)
    assert result.returncode == 0, result.stderr
    assert UNIT.name not in result.stderr


def test_the_service_and_the_commands_share_config_and_state():
    assert values("ExecStart")[-1] == str(SYSTEM_CONFIG)
    assert [f"/var/lib/{name}" for name in values("StateDirectory")] == [SYSTEM_STATE]


def test_a_blocked_device_does_not_trip_the_watchdog():
    assert values("Type") == ["notify"]
    assert int(values("WatchdogSec")[0]) >= 2 * LONGEST_SILENCE_S
    assert int(values("TimeoutStopSec")[0]) > LONGEST_SILENCE_S


@pytest.mark.parametrize(
    "key", ["PrivateDevices", "ProtectClock", "MemoryDenyWriteExecute", "ProcSubset"]
)
def test_options_that_would_blind_the_rig_are_absent(key):
    assert values(key) == []


@pytest.mark.parametrize("script", ["install.sh", "launcher.sh"])
def test_the_scripts_are_sound(script):
    need(shutil.which("shellcheck"), "shellcheck")
    result = subprocess.run(["shellcheck", FOLDER / script], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
