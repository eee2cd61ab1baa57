"""Puts a day's readings to a filter, counting only the most telling of each family."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.stress.estimator.filter import THIRSTY, Filter, Reading
from edge.stress.looks import Flags, Index, Values
from edge.stress.signals.signal import Signal


@dataclass
class Evidence:
    """One family's, for each row of the filter."""

    signals: list[Signal]
    chosen: Index  # into `signals`
    seen: Flags
    visibility: Values  # 0 where it is not seen
    ratios: Values  # each level's likelihood against that of none


def gather(
    levels: Filter, readings: Mapping[Signal, Reading], preference: Mapping[Signal, Values]
) -> dict[str, Evidence]:
    """By family. `preference` scales a signal's claim to count."""
    families: dict[str, dict[Signal, Reading]] = {}
    for signal, reading in readings.items():
        families.setdefault(signal.family, {})[signal] = reading
    return {family: _most_telling(levels, own, preference) for family, own in families.items()}


def weigh(levels: Filter, evidence: Mapping[str, Evidence]) -> dict[str, Values]:
    """Returns how many times likelier each family made thirst."""
    shares = levels.chances[:, THIRSTY] / levels.thirst[:, None]
    support = {}
    for family, each in evidence.items():
        support[family] = (shares * each.ratios[:, THIRSTY]).sum(axis=1)
        levels.weigh(each.ratios)
    return support


def strongest(
    evidence: Mapping[str, Evidence], claims: Mapping[str, Values], least: Values
) -> list[Signal | None]:
    """For each row, the signal of the family with the highest claim, if that is above `least`."""
    leading = np.full(len(least), None)
    for family, each in evidence.items():
        leading = np.where(claims[family] > least, np.array(each.signals)[each.chosen], leading)
        least = np.maximum(least, claims[family])
    signals: list[Signal | None] = leading.tolist()
    return signals


def _most_telling(
    levels: Filter, readings: Mapping[Signal, Reading], preference: Mapping[Signal, Values]
) -> Evidence:
    visibility = np.array([levels.visibility(*each) for each in readings.items()])
    claims = [own * preference.get(s, 1) for s, own in zip(readings, visibility, strict=True)]
    chosen = np.nan_to_num(claims, nan=-1).argmax(axis=0)
    best = chosen, np.arange(len(chosen))
    ratios = np.array([levels.ratios(*each) for each in readings.items()])
    seen = ~np.isnan(visibility[best])
    return Evidence(list(readings), chosen, seen, np.nan_to_num(visibility[best]), ratios[best])
