"""A season of the real daemon on a fast clock, with simulated devices and things going wrong.

unshare -rm python -m benchmarks.season [--days N] [--plants N] [--looks N]

The state lives on a small tmpfs, so the disk really fills; unshare lets any user mount one.
"""

import argparse
import contextlib
import logging
import random
import subprocess
import tempfile
import time
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path

from edge.config.devices import Outage, Simulated, SimulatedCamera
from edge.config.rig import Archive, Config, Schedule
from edge.config.scene import Plant
from edge.daemon.daemon import Daemon
from edge.daemon.schedule import window
from edge.hardware.simulated_bench import THIRSTY_EVERY
from edge.pipeline.pipeline import Pipeline
from edge.report.thumbnails import thumbnails
from edge.store import history
from edge.store.state_folder import StateFolder
from tests.broker import Broker
from tests.fast_clock import FastClock, PowerCut

FIRST = date(2026, 8, 1)  # summer time ends on day 85
DISK_MB, FLOOR_MB = 900, 300
# Each comes once in every 30 days. The first two leave no way to capture that day.
MISHAPS = [
    "off all morning",
    "gantry unplugged",
    "cut in the round",
    "cut overnight",
    "clock leaps",
    "camera hangs",
    "thermal hangs",
    "thermal unplugged",
    "gantry hangs",
    "disk fills",
]


def on(day, hours):
    return datetime.combine(FIRST, datetime.min.time()) + timedelta(day, hours=hours)


def plan(days):
    chance, mishaps = random.Random(6), {}
    for month in range(0, days, 30):
        chosen = chance.sample(range(month + 2, month + 29, 2), len(MISHAPS))
        mishaps |= dict(zip(chosen, MISHAPS, strict=True))
    return {day: mishap for day, mishap in mishaps.items() if day < days}


def rig(folder, broker, count, looks, mishaps):
    def outages(role):
        spells = {f"{role} hangs": ("hang", 9.0, 9.6), f"{role} unplugged": ("unplug", 0, 23)}
        return tuple(
            Outage(kind=spell[0], start=on(day, spell[1]), end=on(day, spell[2]))
            for day, mishap in mishaps.items()
            if (spell := spells.get(mishap))
        )

    thirsty_from = FIRST + timedelta(20)
    return Config(
        rig="season",
        timezone="Europe/Berlin",
        state_dir=str(folder),
        schedule=Schedule(looks=looks),
        models="demo",
        mqtt=broker.settings(),
        archive=Archive(min_free_mb=FLOOR_MB),
        camera=SimulatedCamera(planted=FIRST, thirsty_from=thirsty_from, outages=outages("camera")),
        thermal=SimulatedCamera(outages=outages("thermal")),
        gantry=Simulated(outages=outages("gantry")),
        plants=tuple(
            Plant(id=f"P{n:03}", reference=n < 6, at=(-50.0 * (n % 12) - 5, -50.0 * (n // 12) - 5))
            for n in range(count)
        ),
    )


def arrange(clock, folder, mishaps, count):
    def cut(start, back):
        def action():
            clock.boot_at(back)
            raise PowerCut

        clock.at(start, action)

    def leap():
        clock.network, clock.error = False, 400 * 86_400

    def fill():
        with contextlib.suppress(OSError), (folder / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(1_000_000))

    for day, mishap in mishaps.items():
        match mishap:
            case "off all morning":
                cut(on(day, 3), on(day, 14))
            case "cut in the round":
                cut(on(day, 7 + count * clock.read_cost * 2 / 3600), on(day, 8.5))
            case "cut overnight":
                cut(on(day - 1, 19), on(day, 7.5))
            case "clock leaps":
                clock.at(on(day, 7.02), leap)
                clock.at(on(day, 8), clock.connect)
            case "disk fills":
                clock.at(on(day, 2), fill)
                clock.at(on(day + 1, 12), (folder / "filler").unlink)


def resident_mb():
    status = Path("/proc/self/status").read_text()
    return int(status.split("VmRSS:")[1].split()[0]) * 1024 / 1e6


def tally(db, days, count, mishaps):
    totals = Counter()
    for day in range(days):
        when = FIRST + timedelta(day)
        seen, states = history.observations_on(db, when), history.states_on(db, when)
        totals["with no state"] += count - len(states)
        totals["plant-days"] += count
        totals["judged"] += sum(state.stress != "unknown" for state in states)
        totals["reported unknown, with a reason"] += sum(
            state.stress == "unknown" and bool(state.reason) for state in states
        )
        start, end = window(Schedule(), when)
        usable = [one for one in seen.values() if one.has_photo or one.has_thermal]
        looks = history.looks_on(db, when)
        totals["looks"] += len(looks)
        totals["captured outside the window"] += sum(not start <= one.taken <= end for one in looks)
        late = {one.plant for one in looks if one.taken >= end - timedelta(hours=1)}
        totals["seen in the last hour"] += len(late)
        if mishaps.get(day) not in MISHAPS[:2]:
            totals["could be captured"] += count
            totals["captured"] += len(usable)
    totals["days in the history that never were"] = len(history.judged_days(db)) - days
    return totals


def season(folder, broker, days, count, looks):
    mishaps = plan(days)
    config = rig(folder, broker, count, looks, mishaps)
    clock = FastClock(config, on(0, 5))
    clock.read_cost = 1
    arrange(clock, folder, mishaps, count)
    cpu = {}
    for day in range(days):
        clock.at(
            on(day, 23), lambda day=day: cpu.update({day: (time.process_time(), resident_mb())})
        )
    clock.at(on(days - 1, 23.5), clock.cut_power)
    while len(cpu) < days:
        with contextlib.suppress(PowerCut), contextlib.closing(StateFolder(config).connect()) as db:
            Daemon(Pipeline(config, db, thumbnails=thumbnails), clock).run()

    db = StateFolder(config).connect()
    print(f"Simulated: {count} plants, {days} days, mishaps {dict(Counter(mishaps.values()))}")
    totals = tally(db, days, count, mishaps)
    for name, total in totals.items():
        print(f"  {name}: {total}")
    alerts = history.alerts_between(db, date.min, date.max)
    print(f"  alerts: {dict(Counter(alert.event for alert in alerts))}")
    thirsty = [plant.id for plant in config.plants if not plant.reference][::-THIRSTY_EVERY]
    stressed = [alert.plant for alert in alerts if alert.event == "stressed"]
    right = sum(plant in thirsty for plant in stressed)
    print(
        f"  stressed alerts: {right} for {len(thirsty)} thirsty plants "
        f"({right / max(len(thirsty), 1):.2f} each), and {len(stressed) - right} for watered ones"
    )
    print(f"  days left in the archive: {len(list(folder.glob('archive/2*')))}")
    calm = [day for day in range(1, days) if not {day, day - 1} & mishaps.keys()]
    for day in sorted({*calm[:: max(1, len(calm) // 8)], *calm[-1:]}):
        print(
            f"  day {day + 1}: {cpu[day][0] - cpu[day - 1][0]:.1f} s of CPU, {cpu[day][1]:.0f} MB"
        )
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=120)
    parser.add_argument("--plants", type=int, default=120)
    parser.add_argument("--looks", type=int, default=Schedule().looks)
    options = parser.parse_args()
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as held:
        disk = Path(scratch, "disk")
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "disk", disk], check=True)
        held.callback(subprocess.run, ["umount", "--lazy", disk], check=True)
        broker = Broker(Path(scratch))
        broker.start()
        held.callback(broker.stop)
        totals = season(disk, broker, options.days, options.plants, options.looks)
    wrong = "captured outside the window", "with no state", "days in the history that never were"
    if (
        any(totals[name] for name in wrong)
        or totals["captured"] < 0.995 * totals["could be captured"]
    ):
        raise SystemExit("The season missed its targets.")


if __name__ == "__main__":
    main()
