import json
import os

import pytest

from edge.config.loading import load_config
from edge.setup import host_checks
from edge.setup.findings import Finding
from edge.store.state_folder import StateFolder
from tests.hardware.emulators.grbl import GrblEmulator

UNPLUGGED = "{type: simulated, outages: [{kind: unplug, start: 2000-01-01T00:00:00, end: 2999-01-01T00:00:00}]}"  # noqa: E501


@pytest.fixture
def doctor(edge_rig, monkeypatch):
    """Gives the exit code, and the findings by check. The libraries have tests of their own."""
    monkeypatch.setattr("edge.setup.doctor.check_libraries", lambda: Finding("libraries", "ok", ""))

    def run(*arguments):
        code, output = edge_rig("doctor", "--json", *arguments)
        return code, {line["check"]: line for line in map(json.loads, output.splitlines())}

    return run


def faults(findings):
    return {check for check, finding in findings.items() if finding["result"] == "fault"}


def test_a_sound_rig_passes(edge_rig, write_config, broker):
    write_config(mqtt=f"{{host: {broker.host}, port: {broker.port}}}", air="{type: simulated}")
    code, output = edge_rig("doctor")
    assert code == 0
    passed = {line.split()[1] for line in output.splitlines() if line.startswith("ok")}
    assert passed >= {"libraries", "disk", "models", "broker", "camera", "thermal", "air", "view"}


@pytest.mark.parametrize(
    ("keys", "check", "words"),
    [
        ({"thermal": UNPLUGGED}, "thermal", "not connected"),
        ({"plants": None}, "references", "reference: true"),
        ({"plants": None, "grid": None}, "plants", "lists no plants"),
        ({"camera": None, "thermal": None}, "plants", "no camera"),
        ({"archive": "{min_free_mb: 999999999}"}, "disk", "min_free_mb"),
        ({"state_dir": "rig.yaml/state"}, "disk", "cannot be written"),
        ({"models": "."}, "models", "not a bundle"),
    ],
)
def test_each_fault_is_found_alone(doctor, write_config, keys, check, words):
    write_config(**keys)
    code, findings = doctor()
    assert (code, faults(findings)) == (1, {check})
    assert words in str(findings[check])


def test_a_broker_that_is_down(doctor, write_config, stopped_broker):
    write_config(mqtt=f"{{host: {stopped_broker.host}, port: {stopped_broker.port}}}")
    assert faults(doctor()[1]) == {"broker"}


def test_beside_the_daemon_the_rest_is_checked_and_it_says_how_to_stop_it(doctor, write_config):
    with StateFolder(load_config(write_config())).lock():
        _, findings = doctor()
    assert faults(findings) == {"devices"} and "systemctl stop" in findings["devices"]["text"]
    assert findings["disk"]["result"] == "ok"


def test_the_gantry_moves_only_when_asked(doctor, write_config, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.hardware.gantry.grbl.BOOT_SECONDS", 0.15)
    with GrblEmulator(tmp_path / "port") as grbl:
        write_config(
            gantry=f"{{type: grbl, port: {grbl.port}, settle_seconds: 0}}",
            grid=None,
            plants="[{id: A, at: [-10, -20], reference: true}, {id: B, at: [10, -20]}]",
        )
        assert "cannot reach X 10" in doctor()[1]["gantry"]["text"]
        assert grbl.lines == ["$I", "$$"]
        assert doctor("--move-to", "A")[1]["gantry"]["result"] == "ok"
        assert grbl.position == (-10, -20)


def test_tflite_runtime_under_numpy_2_is_named(monkeypatch):
    monkeypatch.setattr(host_checks, "find_spec", lambda name: name == "tflite_runtime")
    monkeypatch.setattr(host_checks.metadata, "version", lambda name: "2.2.6")
    finding = host_checks.check_libraries()
    assert finding.result == "fault" and "'numpy<2'" in finding.remedy


def test_a_library_that_will_not_import_is_a_finding(edge_rig, write_config, tmp_path, monkeypatch):
    write_config()
    (tmp_path / "cv2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    code, output = edge_rig("doctor")
    assert code == 1 and "dtype size changed" in output


@pytest.mark.parametrize(
    ("reply", "result"),
    [("throttled=0x0", "ok"), ("throttled=0x50005", "fault"), ("throttled=0x60000", "warning")],
)
def test_the_pis_power_flags(tmp_path, monkeypatch, reply, result):
    (tmp_path / "vcgencmd").write_text(f"#!/bin/sh\necho {reply}\n")
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert [finding.result for finding in host_checks.check_power()] == [result]
