"""The daemon's memory with its camera processes, its CPU between looks, and a late round's cost.

python -m benchmarks.daemon [memory] [rounds]

The drivers are the real ones. They read a simulated bench from the fake picamera2, which loads no
libcamera, and from the emulated serial bridge. Linux only.
"""

import contextlib
import logging
import multiprocessing
import os
import re
import subprocess
import sys
import time
from collections import Counter
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median
from types import SimpleNamespace
from unittest import mock

import msgspec

from benchmarks.measure import in_child, machine, scratch_folder
from tests.broker import Broker, until

ROOT = Path(__file__).resolve().parents[1]
FULL, SMALL = (2304, 1296), (640, 360)  # the driver's default for a Camera Module 3, and hardly any
RIGS = (12, 4, FULL), (60, 10, FULL), (12, None, FULL), (12, None, SMALL)  # plants, columns, photo
IDLE_S = 60
_MAPPING = re.compile(r"^\w+-\w+ ([^\n]*).*?^Rss: +(\d+).*?^Anonymous: +(\d+)", re.M | re.S)
PLANTS, LIVE_DAYS = 120, 16  # a head looks back 14 days


def draw_bench(folder, count, columns, size):
    """With no columns, a gantry finds the same plant at every station."""
    import numpy as np

    from edge.config.scene import Plant
    from edge.simulator.bench import Bench
    from edge.simulator.camera import Camera, Optics
    from edge.simulator.design import Design

    camera = Camera(Bench(Design(plants=count)), Optics(photo_size=size))
    pair = camera.shoot_bench(8, columns) if columns else camera.shoot("A01", 8)
    np.save(folder / "photo.npy", pair.photo)
    np.save(folder / "thermal.npy", pair.thermal)
    stations = [Plant(id=f"P{n}", at=(-10.0 * n - 5, -5.0)) for n in range(count)]
    return camera.grid(columns) if columns else stations


def emulate(folder):
    import numpy as np

    from tests.hardware.emulators.bridge import Bridge
    from tests.hardware.emulators.grbl import GrblEmulator

    frame, random = np.load(folder / "thermal.npy"), np.random.default_rng(0)
    world = SimpleNamespace(noisy_celsius=lambda *_: random.normal(frame, 0.05))
    with Bridge(folder / "bridge", world), GrblEmulator(folder / "grbl"):
        time.sleep(3600)


def resident_mb(pid):
    """Of a process and its children. A library counts once, and the camera's buffer not at all."""
    own, files = 0, Counter()
    for member in [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]:
        with contextlib.suppress(OSError):  # it has just ended
            mappings = _MAPPING.findall(Path(f"/proc/{member}/smaps").read_text())
            for place, resident, anonymous in mappings:
                own += int(anonymous)
                if not place.endswith("photo.npy"):
                    files[place] = max(files[place], int(resident) - int(anonymous))
    return (own + files.total()) * 1024 / 1e6


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def write_config(folder, port, count, columns, size):
    gantry = {"type": "grbl", "port": str(folder / "grbl"), "settle_seconds": 0}
    # The first of two passes is due at once, and the daemon then waits inside its window.
    settings = {
        "rig": folder.name,
        "state_dir": "state",
        "models": "demo",
        "schedule": {"start": "00:00", "end": "23:59", "looks": 2, "trust_clock": True},
        "mqtt": {"host": "127.0.0.1", "port": port, "commands": True},
        "camera": {"type": "picamera2"},
        "thermal": {"type": "serial", "port": str(folder / "bridge"), "warm_up_minutes": 0},
        "gantry": None if columns else gantry,
        "plants": in_child(draw_bench, folder, count, columns, size),
    }
    (folder / "rig.yaml").write_bytes(msgspec.json.encode(settings))
    return folder / "rig.yaml"


def memory(folder, broker, count, columns, size):
    """The peak of a scheduled pass and two asked looks with their reports, then the wait."""
    config = write_config(folder, broker.port, count, columns, size)
    fakes = {
        "PYTHONPATH": f"{ROOT / 'tests/hardware/emulators/pi'}:{ROOT}",
        "FAKE_PICAMERA2_PICTURE": str(folder / "photo.npy"),
    }
    report, grower, peak = folder / "state/report.html", broker.subscribe("none"), 0
    command = Path(sys.executable).with_name("edge-capture"), "--config", config

    def pass_is_done():
        return len(list(folder.glob("state/archive/*/*_looks.json"))) >= (1 if columns else count)

    with contextlib.ExitStack() as held:
        devices = multiprocessing.Process(target=emulate, args=(folder,))
        devices.start()
        held.callback(devices.terminate)
        until((folder / "grbl").exists)
        daemon = held.enter_context(subprocess.Popen(command, env=os.environ | fakes))
        held.callback(daemon.terminate)
        for asked in False, True, True:
            if asked:
                report.unlink(missing_ok=True)
                grower.publish(f"greenhouse/{folder.name}/command", '{"command": "capture"}')
            while not (report.exists() if asked else pass_is_done()):
                if daemon.poll() is not None:
                    sys.exit("The daemon stopped.")
                peak = max(peak, resident_mb(daemon.pid))
        time.sleep(5)  # for the outbox to empty
        before = cpu_seconds(daemon.pid)
        time.sleep(IDLE_S)
        idle_ms = 1000 * (cpu_seconds(daemon.pid) - before)
        print(
            f"{count} plants {'in one view' if columns else 'under a gantry'}, {size}: "
            f"peak {peak:.0f} MB; "
            f"then {resident_mb(daemon.pid):.0f} MB and {idle_ms:.0f} ms of CPU in {IDLE_S} s "
            "between looks"
        )


def round_seconds(folder, port, last_day):
    """The median CPU of the three days up to this one, all looks, and the report's part of it."""
    from edge.config.devices import Simulated, SimulatedCamera
    from edge.config.mqtt import Mqtt
    from edge.config.rig import Config
    from edge.config.scene import Plant
    from edge.daemon.daemon import Daemon
    from edge.daemon.refresh import refresh_report
    from edge.pipeline.pipeline import Pipeline
    from edge.report.thumbnails import thumbnails
    from edge.simulator.design import Design
    from edge.store.database import DATABASE_NAME
    from tests.fast_clock import FastClock, PowerCut
    from tests.report.stored import stored_bench

    logging.disable()
    design, stored_days = Design(plants=PLANTS), max(last_day - LIVE_DAYS, 1)
    db = stored_bench(PLANTS, stored_days, folder / DATABASE_NAME)
    midnight = datetime.combine(design.start, datetime.min.time())
    # Plants of one age, so that the simulator's own share of the cost is the same.
    camera = SimulatedCamera(planted=design.start + timedelta(last_day - 7))
    config = Config(
        rig=folder.name,
        state_dir=str(folder),
        models="demo",
        mqtt=Mqtt(host="127.0.0.1", port=port),
        camera=camera,
        thermal=camera,
        gantry=Simulated(),
        plants=tuple(
            Plant(id=name, reference=n < 8, at=(-10.0 * n - 5, -5.0))
            for n, name in enumerate(design.ids())
        ),
    )
    clock, spent = FastClock(config, midnight + timedelta(stored_days, hours=6)), []
    for day in range(last_day - 4, last_day):
        clock.at(midnight + timedelta(day, hours=23), lambda: spent.append(time.process_time()))
    clock.at(midnight + timedelta(last_day), clock.cut_power)
    reports = []

    def timed_report(*arguments):
        start = time.process_time()
        refresh_report(*arguments)
        reports.append(time.process_time() - start)

    with (
        contextlib.suppress(PowerCut),
        mock.patch("edge.daemon.daemon.refresh_report", timed_report),
    ):
        Daemon(Pipeline(config, db, thumbnails=thumbnails), clock).run()
    return median(later - earlier for earlier, later in pairwise(spent)), median(reports[-3:])


def main(parts):
    print(f"Simulated, on {machine()}")
    with contextlib.ExitStack() as held:

        def scratch():
            return held.enter_context(scratch_folder())

        broker = Broker(scratch())
        broker.start()
        held.callback(broker.stop)
        for rig in RIGS if "memory" in parts else ():
            memory(scratch(), broker, *rig)
        for day in (7, 20, 170) if "rounds" in parts else ():
            whole, report = in_child(round_seconds, scratch(), broker.port, day)
            print(f"Day {day}: {whole - report:.2f} s of CPU, and {report:.2f} s for the report")


if __name__ == "__main__":
    main(sys.argv[1:] or ["memory", "rounds"])
