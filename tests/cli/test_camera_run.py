import os
import socket
import subprocess
from datetime import datetime

import pytest

from tests.broker import until
from tests.commands import payloads, program, run

DEVICES = "camera: {type: simulated}\nthermal: {type: simulated}\ngantry: {type: simulated}\n"
PLANTS = "".join(f"- {{id: P{n}, reference: {n < 4}, at: [-{n + 1}0, -5]}}\n" for n in range(6))


@pytest.fixture
def config(tmp_path, broker):
    far_off = 3 if datetime.now().hour > 11 else 17  # a window that this test cannot run into
    (tmp_path / "rig.yaml").write_text(
        f"rig: r\nstate_dir: state\n{DEVICES}plants:\n{PLANTS}"
        f"schedule: {{start: {far_off}:00, end: {far_off}:30, trust_clock: true}}\n"
        f"mqtt: {{host: {broker.host}, port: {broker.port}, commands: true}}\n"
    )
    return "--config", tmp_path / "rig.yaml"


def test_one_round_alerts_and_its_archive_replays(config, subscriber, tmp_path):
    live = payloads(run("edge-capture", "--once", "--json", *config))
    assert [alert["plant"] for alert in subscriber.json("/alert")] == ["P5"]
    replayed = payloads(run("edge-capture", "--dry-run", "--json", tmp_path / "state" / "archive"))
    for ours, again in zip(live, replayed, strict=True):
        assert (ours["stress"], ours["cover"]) == (again["stress"], again["cover"])
        assert ours["canopy_c"] == again["canopy_c"]
    run("edge-capture", "--once", *config)
    assert len(subscriber.json("/summary")) == 2
    assert len(list(tmp_path.glob("state/archive/*/P5_*_rgb.jpg"))) == 2


def test_a_dry_run_stores_and_sends_nothing_and_moves_only_when_told(config, subscriber, tmp_path):
    assert "--move" in run("edge-capture", "--dry-run", *config, code=2).stderr
    assert len(payloads(run("edge-capture", "--dry-run", "--move", "--json", *config))) == 6
    assert not (tmp_path / "state").exists()
    assert subscriber.settle() == []


def test_the_daemon_talks_to_systemd_obeys_commands_and_runs_alone(config, subscriber):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("")
        systemd.settimeout(60)
        environment = os.environ | {"NOTIFY_SOCKET": f"@{systemd.getsockname()[1:].decode()}"}
        daemon = subprocess.Popen([program("edge-capture"), *map(str, config)], env=environment)
        try:
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            until(lambda: b"online" in subscriber.payloads("/status"))
            assert "already running" in run("edge-capture", *config, code=1).stderr
            subscriber.publish("greenhouse/r/command", '{"command": "capture", "id": 7}')
            summary = until(lambda: subscriber.json("/summary"), 60)[0]
            assert summary["needs_water"] == ["P5"]
            until(lambda: len(subscriber.json("/answer")) == 2)
            answers = [(one["id"], one["ok"], one["message"]) for one in subscriber.json("/answer")]
            assert answers == [(7, True, "A round is starting."), (7, True, summary["message"])]
            assert "P5" in run("edge-rig", "status", *config).stdout
            subscriber.publish("greenhouse/r/command", '{"command": "reset", "plant": "P5"}')
            until(lambda: subscriber.json("P5/state")[-1]["stress"] == "unknown")
        finally:
            daemon.terminate()
        assert daemon.wait(30) == 0
    assert subscriber.payloads("/status")[-1] == b"offline"
