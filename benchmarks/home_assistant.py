"""Checks discovery and the automation in docs/mqtt.md against the real Home Assistant package.

python -m benchmarks.home_assistant --python python3.14

pip takes the newest Home Assistant that the given Python can run.
"""

import argparse
import contextlib
import datetime
import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from edge.core.payloads import Alert, State
from edge.stress.summary import summarise
from tests.broker import Broker, free_port
from tests.mqtt.samples import RIG, TOPICS, Rig, health

ROOT = Path(__file__).resolve().parents[1]
# The MQTT integration imports these, and Home Assistant leaves their needs to their manifests.
INTEGRATIONS = ("mqtt", "http", "network", "camera", "image", "stream", "hassio", "recorder")
GRACE_S = 3  # in place of the automation's ten minutes
PLANTS = [f"A{number:02d}" for number in range(1, 120)] + ["pot 1/é"]
TODAY = datetime.date.today()


def install(python, venv):
    if (venv / "ready").exists():
        return
    subprocess.run([python, "-m", "venv", venv], check=True)
    pip = [venv / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "homeassistant"], check=True)
    [package] = venv.glob("lib/*/site-packages/homeassistant")
    manifests = (package / "components" / name / "manifest.json" for name in INTEGRATIONS)
    needs = [n for path in manifests for n in json.loads(path.read_text()).get("requirements", [])]
    subprocess.run([*pip, "-c", package / "package_constraints.txt", *needs], check=True)
    (venv / "ready").touch()


class HomeAssistant:
    def __init__(self, venv, folder, port):
        automation = re.search(r"alias: .*?(?=```)", (ROOT / "docs/mqtt.md").read_text(), re.S)[0]
        automation = automation.replace("00:10:00", f"00:00:{GRACE_S:02d}")
        script = ROOT / "benchmarks/home_assistant_host.py"
        command = [
            venv / "bin/python",
            "-P",
            script,
            folder,
            str(port),
            str(free_port()),
            automation,
        ]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def look(self, press=""):
        print(press, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline() or "null") or sys.exit(
            "It did not start."
        )

    def expect(self, claim, states=None, **lists):
        """Wait until it shows this. A state of None means that there is no such entity."""
        deadline = time.monotonic() + 90
        while True:
            shown = self.look()
            found = {name: shown["states"].get(name) for name in states or {}}
            found |= {name: shown[name] for name in lists}
            if found == (states or {}) | lists:
                return print(f"ok  {claim}", flush=True)
            if time.monotonic() > deadline:
                sys.exit(f"FAILED  {claim}: {found}\n{shown['complaints'][:5]}")
            time.sleep(0.3)

    def close(self):
        self._process.communicate(timeout=60)


def morning(rig, stress, date=TODAY, alerts=(), problems=(), **measures):
    stressed = None if stress == "unknown" else stress != "none"
    states = [
        State(plant=plant, date=date, stress=stress, stressed=stressed, reason="why", **measures)
        for plant in PLANTS
    ]
    summary = summarise(RIG, date, states, alerts, problems)
    rig.put(*map(TOPICS.state, states), *map(TOPICS.alert, alerts), TOPICS.summary(summary))
    return summary.message


def alert(event, plant=None):
    return Alert(id=f"{event}/{plant}", event=event, plant=plant, date=TODAY, message=f"{event}.")


def plant_shows(stress, needs_water, temperature, cover):
    return {
        "sensor.bench_1_pot_1_e_stress": stress,
        "binary_sensor.bench_1_pot_1_e_needs_water": needs_water,
        "sensor.bench_1_pot_1_e_canopy_temperature": temperature,
        "sensor.bench_1_pot_1_e_cover": cover,
    }


def check_folder_run(home, rig, settings):
    rig.announce(settings, PLANTS)
    morning(rig, "severe", TODAY - datetime.timedelta(1), canopy_c=30.5, cover=0.125)
    rig.put(TOPICS.image("A01", TODAY, b"jpeg"), TOPICS.bench_image(TODAY, b"png"))
    rig.deliver(settings)
    shown = plant_shows("severe", "on", "30.5", "12.5")
    shown |= {"binary_sensor.bench_1_online": "off", "sensor.bench_1_thirsty_plants": "120"}
    home.expect("a folder run's plants show with no daemon", shown)
    pictures = [
        home.look()["states"][f"image.bench_1_{name}"] for name in ("a01_picture", "bench_map")
    ]
    assert all(map(datetime.datetime.fromisoformat, pictures))
    told = ["The rig is offline."]
    home.expect("pictures arrive, and an old summary notifies nobody", notifications=told)
    return told


def check_daemon(home, rig, settings, told):
    commands = []
    rig.announce(settings, PLANTS, daemon=True)
    with rig.publisher(settings, lambda command: commands.append(command) or "done") as publisher:

        def expect(*arguments, **lists):
            publisher.wake()
            home.expect(*arguments, **lists)

        morning(rig, "none", canopy_c=24.0, cover=0.25)
        rig.put(health())
        shown = plant_shows("none", "off", "24.0", "25.0")
        shown |= {"binary_sensor.bench_1_online": "on", "binary_sensor.bench_1_fault": "off"}
        expect("a healthy morning shows, and notifies nobody", shown, notifications=told)

        morning(rig, "unknown")
        shown = plant_shows(*["unknown"] * 4) | {"sensor.bench_1_thirsty_plants": "unknown"}
        expect("no evidence reads as unknown", shown)

        alerts = [alert("references_dry"), *(alert("stressed", plant) for plant in PLANTS)]
        told.append(morning(rig, "moderate", alerts=alerts))
        expect(f"a dead pump's {len(alerts)} alerts are one notification", notifications=told)

        told.append(morning(rig, "unknown", problems=["Check the watering."]))
        expect("a lasting fault notifies with no plant listed", notifications=told)

        morning(rig, "moderate", needs_water=False, watered=datetime.datetime.now())
        shown = plant_shows("moderate", "off", "unknown", "unknown")
        shown |= {"sensor.bench_1_thirsty_plants": "0"}
        expect("a watered plant keeps its stress and leaves the list", shown, notifications=told)

        rig.put(TOPICS.alert(alert("camera_dead")), health("the camera is dead"))
        told.append("camera_dead.")
        expect("a fault notifies", {"binary_sensor.bench_1_fault": "on"}, notifications=told)

        home.look(press="button.bench_1_capture_now")
        rig.announce(settings, PLANTS[:-1], daemon=True)
        expect("a removed plant goes", plant_shows(*[None] * 4), devices=len(PLANTS))
        assert [command.command for command in commands] == ["capture"]
    with rig.publisher(settings):
        time.sleep(2 * GRACE_S)
        home.expect("the button works, and a restart notifies nobody", notifications=told)
    told.append("The rig is offline.")
    home.expect(
        "going offline notifies", {"sensor.bench_1_a01_stress": "unavailable"}, notifications=told
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default="python3", help="3.13 or later")
    parser.add_argument("--venv", type=Path, default=ROOT / "build/home-assistant")
    options = parser.parse_args()
    install(options.python, options.venv)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        broker, rig = Broker(folder).start(), Rig(folder)
        stack.callback(broker.stop)
        home = HomeAssistant(options.venv, folder, broker.port)
        stack.callback(home.close)
        print("Home Assistant", home.look()["version"])

        told = check_folder_run(home, rig, broker.settings())
        check_daemon(home, rig, broker.settings(commands=True), told)
        rig.announce(broker.settings(), PLANTS[:-1])
        rig.deliver(broker.settings())
        shown = {"button.bench_1_capture_now": None, "sensor.bench_1_a01_stress": "moderate"}
        home.expect("a later folder run shows again, and the button goes with commands", shown)
        home.expect("Home Assistant logged no warning about any of it", complaints=[])


if __name__ == "__main__":
    main()
