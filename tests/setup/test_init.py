import json
import re
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import pytest

from edge.config.loading import load_config
from edge.hardware.devices import Devices
from edge.hardware.layout import check_devices
from edge.setup.pots import name_regions

CONFIG = Path("rig.yaml")


def test_a_newcomers_first_round_raises_an_alert_for_each_thirsty_plant(edge_rig, broker):
    subscriber = broker.subscribe()
    assert edge_rig("init", "--simulated", "--broker", f"{broker.host}:{broker.port}")[0] == 0
    program = Path(sys.executable).with_name("edge-capture")
    done = subprocess.run([program, "--once", "--config", CONFIG, "--json"], capture_output=True)
    assert done.returncode == 0, done.stderr
    alerts = [alert for alert in subscriber.json("/alert") if alert["event"] == "stressed"]
    assert {alert["plant"] for alert in alerts} == {"B01", "C04"}
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    states = [line["payload"] for line in lines if line["topic"].endswith("/state")]
    assert sum(state["stress"] == "none" for state in states) == 10


def test_an_existing_file_is_left_alone(edge_rig):
    CONFIG.write_text("mine")
    code, output = edge_rig("init", "--simulated")
    assert (code, CONFIG.read_text()) == (2, "mine") and "exists already" in output


@pytest.mark.parametrize("name", ["010", "no", "false", "1e3", "2026-09-20", "invernadero-ñ"])
def test_a_name_comes_back_as_it_was_given(edge_rig, name):
    edge_rig("init", "--simulated", "--rig", name)
    assert load_config(CONFIG).rig == name


@pytest.mark.parametrize(
    ("address", "expected"),
    [("broker.local", "broker.local:1883"), ("mqtt://pi:1884", "pi:1884"), ("[::1]:9", "::1:9")],
)
def test_the_broker_is_written(edge_rig, address, expected):
    edge_rig("init", "--simulated", "--broker", address)
    assert load_config(CONFIG).mqtt.address == expected


@pytest.mark.parametrize(
    "arguments",
    [
        ("--broker", "host:99999"),
        ("--broker", "me:secret@host"),
        ("--broker", "a\nrig: b"),
        ("--rig", "../up"),
        ("--reference", "Z99"),
        ("--camera", "webcam"),
        ("--picture", __file__),
    ],
)
def test_bad_options_write_nothing(edge_rig, arguments):
    assert edge_rig("init", "--simulated", *arguments)[0] == 2
    assert not CONFIG.exists()


def test_with_no_camera_the_config_is_still_written_and_its_examples_load(edge_rig):
    code, output = edge_rig("init")
    assert code == 0 and "No pots were looked for" in output
    text = re.sub(r"(?m)^#(?=mqtt:|  \w)|^# (?=[a-z_]+:|  - )", "", CONFIG.read_text())
    CONFIG.write_text(text)
    config = load_config(CONFIG)
    assert config.mqtt.username and config.gantry and config.air and len(config.plants) == 12


def test_pots_in_a_picture_become_plants_named_as_they_stand(edge_rig, write_config):
    truth = load_config(write_config(grid="{rows: 2, columns: 3}"))
    with Devices(truth, Path(), lambda: datetime(2026, 5, 1, 8)) as devices:
        Path("rig-pots.jpg").write_bytes(photo := devices.look(truth.plants).jpeg)
    CONFIG.unlink()
    assert edge_rig("init", "--picture", "rig-pots.jpg", "--reference", "A01, B03")[0] == 0
    check_devices(config := load_config(CONFIG))
    assert [plant.id for plant in config.plants if plant.reference] == ["A01", "B03"]
    for found, true in zip(config.plants, truth.plants, strict=True):
        assert found.id == true.id
        for axis in (0, 1):
            middle = true.region[axis] + true.region[axis + 2] / 2
            assert 0 < middle - found.region[axis] < found.region[axis + 2]
    assert Path("rig-pots.jpg").read_bytes() == photo and Path("rig-pots-2.jpg").exists()


def test_a_crooked_row_is_still_one_row():
    left, right, below = (0, 0.1, 0.3, 0.3), (0.5, 0.02, 0.3, 0.3), (0.2, 0.5, 0.3, 0.3)
    assert name_regions([below, right, left]) == {"A01": left, "A02": right, "B01": below}
