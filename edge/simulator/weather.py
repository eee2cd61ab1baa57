"""Each morning's air and sunshine, and the thermal camera's error, minute by minute."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edge.simulator import calibration as cal
from edge.simulator.design import Design
from edge.stress.indices import evaporative_span_c, saturation_kpa

ROUND_MINUTES = 180  # from 07:00
Series = NDArray[np.float64]


@dataclass(frozen=True)
class Weather:
    """One value for each minute of the round."""

    air_c: Series
    humidity_percent: Series
    span_c: Series  # a dry surface less a wet one
    sun: Series  # 1 is a usual morning's
    floor_c: Series
    camera_offset_c: Series


def morning_weather(design: Design, day: int) -> Weather:
    random = design.random("weather", day)
    # Today shares one draw with yesterday and one with tomorrow, so hot days come in spells.
    spell = sum(design.random("spell", day + n).normal() for n in (0, 1)) / math.sqrt(2)
    air = cal.AIR_C + cal.AIR_SD_C * spell - cal.SUBTLE_COOLER_C * design.subtle
    humidity = cal.HUMIDITY_PERCENT + cal.HUMIDITY_SD * random.normal()
    sunshine, warming = random.uniform(0.8, 1.2), cal.WARMING_C_PER_HOUR * random.uniform(0.6, 1.4)
    if day in design.cool_days:
        air, humidity = air - 18.5, 88 + (humidity - cal.HUMIDITY_PERCENT) / 2
        sunshine, warming = sunshine / 5, warming / 4

    air_c = air + warming * (np.arange(ROUND_MINUTES + 1) - ROUND_MINUTES / 2) / 60
    # The soil and the leaves add moisture as the house warms, so humidity falls only slowly.
    drying = [math.sqrt(saturation_kpa(air) / saturation_kpa(now)) for now in air_c]
    humidity_percent = np.minimum(humidity * np.array(drying), 99)
    sun = sunshine * np.maximum(1 + cal.CLOUD_SD * _wander(random, cal.CLOUD_MINUTES), 0.2)
    return Weather(
        air_c=air_c,
        humidity_percent=humidity_percent,
        span_c=np.array(list(map(evaporative_span_c, air_c.tolist(), humidity_percent.tolist()))),
        sun=sun,
        floor_c=air_c + design.floor_shift_c + cal.SUN_ON_FLOOR_C * _lagged(sun),
        camera_offset_c=cal.DAILY_OFFSET_SD_C * random.normal()
        + cal.OFFSET_DRIFT_C * _wander(random, cal.OFFSET_MINUTES),
    )


def _wander(random: np.random.Generator, minutes: float) -> Series:
    """Noise of unit variance that forgets itself over so many minutes."""
    keep = math.exp(-1 / minutes)
    values = random.normal(size=ROUND_MINUTES + 1).tolist()
    for n in range(1, len(values)):
        values[n] = keep * values[n - 1] + math.sqrt(1 - keep**2) * values[n]
    return np.array(values)


def _lagged(sun: Series) -> Series:
    values = sun.tolist()
    for n in range(1, len(values)):
        values[n] = values[n - 1] + (values[n] - values[n - 1]) / cal.FLOOR_LAG_MINUTES
    return np.array(values)
