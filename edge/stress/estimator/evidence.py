"""Puts a day's readings to a filter, counting only the most telling of each family."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.stress.estimator.filter import Filter, Reading
from edge.stress.looks import Flags, Index, Values
from edge.stress.signals.signal import Signal


@dataclass
class Evidence:
    """One family's, for each row of the filter."""

    signals: list[Signal]
    chosen: Index  # into `signals`
    visibility: Values  # 0 where there is no reading
    value: Values
    rise: Values  # above the baseline
    ratios: Values  # each level's likelihood against that of none

    @property
    def seen(self) -> Flags:
        return ~np.isnan(self.rise)


def gather(
    levels: Filter,
    readings: Mapping[Signal, Reading],
    preference: Mapping[Signal, Values] | None = None,
) -> dict[str, Evidence]:
    """Every baseline learns. `preference` scales a signal's claim to count; at 0 it has none."""
    families: dict[str, list[Signal]] = {}
    for signal in readings:
        families.setdefault(signal.family, []).append(signal)
    return {
        family: _most_telling(levels, {s: readings[s] for s in signals}, preference or {})
        for family, signals in families.items()
    }


def _most_telling(
    levels: Filter, readings: Mapping[Signal, Reading], preference: Mapping[Signal, Values]
) -> Evidence:
    visibility = np.array([levels.visibility(*each) for each in readings.items()])
    rises = np.array([levels.surprise(*each)[0] for each in readings.items()])
    values = np.array([reading.value for reading in readings.values()])
    ratios = np.array([levels.learn(*each) for each in readings.items()])
    everyone = np.ones(len(levels.chances))
    claims = np.array([preference.get(signal, everyone) for signal in readings])
    claims = np.where(np.isnan(rises), 0, claims * (visibility + 1e-9))
    best = claims.argmax(axis=0), np.arange(len(everyone))
    counts = claims[best] > 0
    return Evidence(
        list(readings),
        best[0],
        np.where(counts, visibility[best], 0),
        np.where(counts, values[best], np.nan),
        np.where(counts, rises[best], np.nan),
        np.where(counts[:, None], ratios[best], 1),
    )


def support(evidence: Evidence, chances: Values) -> Values:
    """How many times likelier this evidence made thirst, given the chances before it."""
    thirst = chances[:, 1:4]
    return np.asarray((thirst * evidence.ratios[:, 1:4]).sum(axis=1) / thirst.sum(axis=1))
