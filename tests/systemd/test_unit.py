import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.needs import need

FOLDER = Path(__file__).resolve().parents[2] / "systemd"
UNIT = FOLDER / "edge-capture.service"


def analyze(*arguments):
    need(shutil.which("systemd-analyze"), "systemd-analyze")
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def test_the_exposure_is_at_most_3():
    result = analyze("security", "--offline=true", "--threshold=30", UNIT)
    assert result.returncode == 0, result.stdout + result.stderr


def test_systemd_understands_every_line(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(re.sub(r"(?m)^ExecStart=\S+", "ExecStart=/bin/true", UNIT.read_text()))
    result = analyze("verify", "--man=no", unit)
    assert result.returncode == 0, result.stderr
    assert UNIT.name not in result.stderr


@pytest.mark.parametrize("script", ["install.sh", "launcher.sh"])
def test_the_scripts_are_sound(script):
    need(shutil.which("shellcheck"), "shellcheck")
    result = subprocess.run(["shellcheck", FOLDER / script], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
