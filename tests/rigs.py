"""The real daemon with simulated devices, on a fast clock."""

import contextlib
from datetime import date, datetime, timedelta

from edge.config.devices import Simulated, SimulatedCamera
from edge.config.rig import Config, Schedule
from edge.config.scene import Plant
from edge.daemon.daemon import Daemon
from edge.pipeline.pipeline import Pipeline
from edge.report.thumbnails import thumbnails
from edge.store import history
from edge.store.state_folder import StateFolder
from tests.fast_clock import FastClock, PowerCut

PLANTS = tuple(Plant(id=f"P{n}", reference=n < 3, at=(-100.0 * n - 10, -10.0)) for n in range(4))
FIRST = date(2026, 10, 23)  # summer time in Berlin ends on the third day


def on(day, hour, minute=0):
    return datetime.combine(FIRST, datetime.min.time()) + timedelta(day, hours=hour, minutes=minute)


class Rig:
    """It looks once a day unless told otherwise, as rendering is what the tests spend."""

    def __init__(self, folder, start, **settings):
        camera = SimulatedCamera(planted=FIRST)
        devices = {"camera": camera, "thermal": camera, "gantry": Simulated()}
        self.config = Config(
            rig="r",
            state_dir=str(folder),
            timezone="Europe/Berlin",
            **({"plants": PLANTS, "schedule": Schedule(looks=1)} | devices | settings),
        )
        self.clock = FastClock(self.config, start)
        self.state = StateFolder(self.config)
        self.db = self.state.connect()

    def run_until(self, when):
        self.clock.at(when, self.clock.cut_power)
        with contextlib.suppress(PowerCut):
            self.daemon = Daemon(Pipeline(self.config, self.db, thumbnails=thumbnails), self.clock)
            self.daemon.run()
        return self

    def photos(self, day):
        return sorted((self.state.archive / str(on(day, 0).date())).glob("*_rgb.jpg"))

    def seen(self, day):
        return history.observations_on(self.db, on(day, 0).date())

    def times(self, day, plant="P3"):
        looks = history.looks_on(self.db, on(day, 0).date())
        return sorted(f"{seen.taken:%H:%M}" for seen in looks if seen.plant == plant)

    def rig_alerts(self):
        alerts = history.alerts_between(self.db, date.min, date.max)
        return [(alert.event, (alert.date - FIRST).days) for alert in alerts if not alert.plant]
