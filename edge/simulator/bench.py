"""The simulated bench with nothing drawn: where each pot stands, and its true temperatures."""

from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import lru_cache

import numpy as np

from edge.core.frames import Air
from edge.simulator import calibration as cal
from edge.simulator import mishaps
from edge.simulator.design import Design
from edge.simulator.physiology import Physiology
from edge.simulator.weather import ROUND_MINUTES, Weather, morning_weather

ROUND_START = time(7)
SECONDS_PER_PLANT = 90  # or less, where the round would not fit into the morning


@dataclass(frozen=True)
class Moment:
    """The truth about one plant when it is photographed. The camera adds its offset to all."""

    plant: str
    day: int
    taken: datetime
    water: float
    deficit: float  # 0 is well watered; it settles at 1 - water
    leaf_c: float
    floor_c: float
    wet_c: float
    dry_c: float
    air_c: float
    humidity_percent: float
    sun: float
    camera_offset_c: float


@dataclass(frozen=True)
class _Morning:
    weather: Weather
    seconds: list[int]  # when each plant is visited
    gust_c: list[float]
    damp_c: list[float]


class Bench:
    def __init__(self, design: Design) -> None:
        self.design = design
        self.ids = design.ids()
        self.index = {plant: n for n, plant in enumerate(self.ids)}
        self.physiology = Physiology(design)
        random = design.random("places")
        # The plants in the order in which they stand along the racks.
        self.placed = [self.ids[n] for n in random.permutation(design.plants)]
        self.place = {plant: n for n, plant in enumerate(self.placed)}
        self._place_air_c = (cal.PLACE_AIR_SD_C * design.scatter(random, design.plants)).tolist()
        self._place_floor_c = (
            cal.PLACE_FLOOR_SD_C * design.scatter(random, design.plants)
        ).tolist()
        self._morning = lru_cache(4)(self._make_morning)
        self.leaves = lru_cache(4)(self.physiology.leaves)

    def round(self, day: int) -> list[Moment]:
        """Every plant, in the order of that morning's visits."""
        return sorted((self.moment(plant, day) for plant in self.ids), key=lambda m: m.taken)

    def moment(self, plant: str, day: int, seconds: int | None = None) -> Moment:
        """The plant at its turn in the round, or so many seconds after 07:00."""
        n, morning = self.index[plant], self._morning(day)
        seconds = morning.seconds[n] if seconds is None else seconds
        weather, minute = morning.weather, min(max(seconds // 60, 0), ROUND_MINUTES)
        air_c, span_c = weather.air_c.item(minute), weather.span_c.item(minute)
        sun = weather.sun.item(minute)
        # Draughts and damp patches act through evaporation, so they fade in humid air.
        evaporation = span_c / 10
        dry_c = air_c + self._place_air_c[n] + cal.SUN_ON_LEAF_C * sun
        cwsi = self.physiology.cwsi.item(day, n)
        if self.design.subtle:
            shown = np.interp(minute, (0, ROUND_MINUTES), (cal.SUBTLE_EARLY_EFFECT, 1))
            thirst = cal.CWSI_PER_DEFICIT * self.physiology.deficit.item(day, n)
            cwsi -= thirst * (1 - cal.SUBTLE_EFFECT * float(shown))
        cooling_c = span_c * (1 - cwsi)
        own_floor_c = self._place_floor_c[n] + morning.damp_c[n]
        start = datetime.combine(self.design.start, ROUND_START)
        moment = Moment(
            plant=plant,
            day=day,
            taken=start + timedelta(days=day, seconds=seconds),
            water=self.physiology.water.item(day, n),
            deficit=self.physiology.deficit.item(day, n),
            leaf_c=dry_c - cooling_c + morning.gust_c[n] * evaporation**0.5,
            floor_c=weather.floor_c.item(minute) + self._place_air_c[n] + own_floor_c * evaporation,
            wet_c=dry_c - span_c,
            dry_c=dry_c,
            air_c=air_c,
            humidity_percent=weather.humidity_percent.item(minute),
            sun=sun,
            camera_offset_c=weather.camera_offset_c.item(minute),
        )
        for mishap in self.design.mishaps:
            if mishap.strikes(plant, day):
                moment = _struck(moment, mishap, morning.gust_c[n])
        return moment

    def air(self, moment: Moment) -> Air | None:
        """What the air sensor reads, if the rig has one."""
        if not self.design.air_sensor:
            return None
        noise = self.design.random("air", moment.day, self.index[moment.plant]).normal(size=2)
        humidity = min(moment.humidity_percent + float(noise[1]), 100)
        return Air(round(moment.air_c + 0.15 * float(noise[0]), 2), round(humidity, 1))

    def _make_morning(self, day: int) -> _Morning:
        count, random = self.design.plants, self.design.random("round", day)
        turns = random.permutation(count)
        if self.design.same_order:
            turns = np.array([self.place[plant] for plant in self.ids])
        return _Morning(
            weather=morning_weather(self.design, day),
            seconds=(turns * min(SECONDS_PER_PLANT, ROUND_MINUTES * 60 // count)).tolist(),
            gust_c=(cal.GUST_SD_C * self.design.scatter(random, count)).tolist(),
            damp_c=(cal.DAILY_FLOOR_SD_C * self.design.scatter(random, count)).tolist(),
        )


def _struck(moment: Moment, mishap: mishaps.Mishap, gust_c: float) -> Moment:
    leaf_c, floor_c = moment.leaf_c, moment.floor_c
    match mishap.kind:
        case "wet leaves":
            leaf_c = moment.wet_c + gust_c
        case "misted":
            leaf_c = moment.wet_c + gust_c
            floor_c += mishaps.WET_FLOOR * (moment.wet_c - floor_c)
        case "sun patch":
            leaf_c += mishaps.SUN_PATCH * cal.SUN_ON_LEAF_C
            floor_c += mishaps.SUN_PATCH * cal.SUN_ON_FLOOR_C
        case "hosed floor":
            floor_c += mishaps.HOSED_C
    return replace(moment, leaf_c=leaf_c, floor_c=floor_c)
