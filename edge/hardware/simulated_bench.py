"""The config's own plants, drawn by the simulator."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np

from edge.config.devices import SimulatedCamera
from edge.config.rig import Config
from edge.config.scene import WHOLE, Alignment, Plant
from edge.core.frames import Air, Floats, Pixels
from edge.simulator.bench import ROUND_START, Bench, Moment
from edge.simulator.camera import POT_PITCH, Camera, Optics
from edge.simulator.design import Design
from edge.simulator.sprites import placement
from edge.simulator.staging import plant_at, pot_at
from edge.vision.masks import JUDGED

THIRSTY_WATER = 0.4  # of the normal ration
THIRSTY_EVERY = 4
ONE_POT_SIZE, MANY_POTS_SIZE = (640, 480), (1280, 960)
_SAME_VIEW = Alignment(x=0.5, y=0.5, width=1)
_GROWN_DAYS, _CYCLE_DAYS, _OLDEST_DAYS = 40, 180, 1000


class ConfiguredBench(Camera):
    """One day of it. The plants' past is worked out afresh, so nothing needs storing."""

    def __init__(self, config: Config, today: date) -> None:
        self.today = today
        blocks = [b for b in (config.camera, config.thermal) if isinstance(b, SimulatedCamera)]
        named = next((block.thirsty for block in blocks if block.thirsty is not None), None)
        since = next((block.thirsty_from for block in blocks if block.thirsty_from), date.min)
        planted = next((block.planted for block in blocks if block.planted), None)
        if planted:
            self._day = min(max((today - planted).days, 0), _OLDEST_DAYS)
        else:
            self._day = _GROWN_DAYS + today.toordinal() % _CYCLE_DAYS
        others = [plant.id for plant in config.plants if not plant.reference]
        thirsty = set(others[::-THIRSTY_EVERY] if named is None else named)
        first_dry_day = self._day - (today - since).days

        count = max(len(config.plants), 1)
        ids = [plant.id for plant in config.plants]
        self._stand_in = dict(zip(ids, Design(plants=count).ids(), strict=False))
        dry = {self._stand_in[plant] for plant in thirsty & self._stand_in.keys()}

        def watering(plant: str, day: int) -> float:
            return THIRSTY_WATER if plant in dry and day >= first_dry_day else 1

        # One floor, as each takes 9 MB.
        design = Design(
            plants=count, days=self._day + 1, watering=watering, air_sensor=True, floors=1
        )
        crowded = any(plant.region for plant in config.plants)
        optics = Optics(photo_size=MANY_POTS_SIZE if crowded else ONE_POT_SIZE)
        super().__init__(Bench(design), optics)
        # With no photo, the plants' regions are regions of the thermal frame.
        self._alignment = config.alignment or (None if config.camera else _SAME_VIEW)

    def view(self, plants: Sequence[Plant], now: datetime) -> tuple[Pixels, Floats]:
        """Each plant in the middle of its region, at a scale at which the smallest holds one."""
        width, height = self.optics.photo_size
        regions = [plant.region or WHOLE for plant in plants] or [WHOLE]
        pot_pixels = min(min(wide * width, tall * height) for _, _, wide, tall in regions)
        mm = POT_PITCH / pot_pixels
        moments = [self._moment(self._stand_in[plant.id], now) for plant in plants]
        things = []
        for moment, (left, top, wide, tall) in zip(moments, regions, strict=False):
            x, y = (left + wide / 2 - 0.5) * width * mm, (top + tall / 2 - 0.5) * height * mm
            things += pot_at(self.bench, moment, x, y) + plant_at(self.bench, moment, x, y, JUDGED)
        things.sort(key=lambda thing: thing.label)  # no tag lies on a neighbour's leaf
        moments = moments or [self._moment(self.bench.ids[0], now)]
        pair = self.expose("", moments, things, placement(0, 0), width * mm, self._alignment)
        # The simulator's noise depends on the day alone, and a repeat looks like a frozen camera.
        random = self.bench.design.random("shot", *now.timetuple()[:6])
        grain = random.integers(0, 2, pair.photo.shape, np.uint8)
        flicker = random.standard_normal(pair.thermal.shape, np.float32) * np.float32(0.03)
        return pair.photo ^ grain, pair.thermal + flicker

    def air(self, now: datetime) -> Air | None:
        return self.bench.air(self._moment(self.bench.ids[0], now))

    def _moment(self, plant: str, now: datetime) -> Moment:
        seconds = (now - datetime.combine(self.today, ROUND_START)).total_seconds()
        return self.bench.moment(plant, self._day, int(seconds))
