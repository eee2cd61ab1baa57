"""Watches each group's references, as one, with the filter that watches the plants.

A dead pump warms every plant alike, so it shows only against the anchors, the references' own past
and any plants that still have water.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.changes import at_first, changes
from edge.stress.estimator.evidence import Evidence, gather, support
from edge.stress.estimator.filter import NONE, SEVERE, Filter, Reading
from edge.stress.estimator.heat import too_hot
from edge.stress.estimator.noise import Noise
from edge.stress.estimator.readings import Readings, against_references, day_reading, warmth_effect
from edge.stress.estimator.state import Memory
from edge.stress.looks import Flags, Values, mean_by, robust_weights, total
from edge.stress.signals.anchors import BARE, excess_heat
from edge.stress.signals.signal import Signal

OTHERS, STALL = "others", "stall"
_OTHERS = Signal(
    name=OTHERS, family=OTHERS, measure=BARE.measure, first_noise=0, least_noise=0,
    wander=0, baseline_spread=c.BASELINE_SPREAD_C,
)  # fmt: skip
_STALL = Signal(
    name=STALL, family=STALL, measure=BARE.measure,
    first_noise=c.FIRST_SIZE_NOISE, least_noise=c.LEAST_STALL_NOISE, wander=c.STALL_WANDER,
)  # fmt: skip


@dataclass(frozen=True)
class References:
    """One entry for each group."""

    thirst: Values  # the probability
    wet: Flags  # their leaves are cooler than water alone explains
    hot: Flags  # they have never been seen as cool as watered plants are
    dry: Flags  # the fault, which lasts until they are seen to be well
    sign: list[Signal | None]  # what spoke most for thirst today

    @property
    def doubted(self) -> Flags:
        return (self.thirst > c.DOUBT_REFERENCES_ABOVE) | self.wet | self.hot | self.dry


def watch_references(source: Readings, of_plants: Mapping[Signal, Reading]) -> References:
    morning, memory = source.morning, source.groups
    overnight = changes(c.REFERENCES_ONSET, c.REFERENCES_RECOVERY, c.REFERENCES_WETTING)
    levels = Filter(memory, at_first(c.THIRSTY_AT_FIRST, 5), overnight, source.plants.days)
    heat = morning.of_references(morning.of_plants(excess_heat(morning.looks)))
    hot_days = too_hot(memory, heat)
    hot = hot_days > 0
    readings = {}
    bare = BARE.measure(morning.looks)
    noise = np.full(morning.plants, c.FIRST_NOISE_C)
    anchored = {BARE: day_reading(morning, BARE, bare, np.zeros_like(bare), noise)}
    anchored |= {signal: own for signal, own in of_plants.items() if signal.anchor}
    for signal, own in anchored.items():
        pooled = replace(signal, name=f"{signal.name} of references")
        readings[pooled] = _pooled(source, levels, pooled, own)
        readings[pooled].value[hot] = np.nan  # nothing is learned from them
    readings |= _stalled(source, of_plants, readings)
    noises = {signal: Noise(memory, signal) for signal in readings}
    readings |= _others(source, of_plants)

    for signal, reading in readings.items():
        levels.let_wander(signal, reading.noise)
    errors = {signal: np.divide(*levels.surprise(signal, readings[signal])) for signal in noises}
    evidence = gather(levels, readings)
    supports = {family: support(each, levels.chances) for family, each in evidence.items()}
    for each in evidence.values():
        levels.weigh(each.ratios)
    for signal, learned in noises.items():
        learned.learn(np.arange(morning.groups), errors[signal], levels.chances[:, NONE], 1)

    thirst = levels.chances[:, 1 : SEVERE + 1].sum(axis=1)
    wet = levels.chances[:, -1] > c.DOUBT_REFERENCES_ABOVE
    seen = np.any([each.seen for each in evidence.values()], axis=0)
    dry = memory.recall("dry")
    well = seen & (thirst < c.DOUBT_REFERENCES_ABOVE) & ~wet & ~hot
    dry[:] = morning.has_references & (
        (thirst > c.FLAG_ABOVE) | (hot_days > 1) | ((dry == 1) & ~well)
    )
    return References(thirst, wet, hot, dry == 1, _signs(memory, evidence, supports))


def _signs(
    memory: Memory, evidence: Mapping[str, Evidence], supports: Mapping[str, Values]
) -> list[Signal | None]:
    signs: list[Signal | None] = [None] * len(memory.names)
    strongest = np.ones(len(signs))
    for family, each in evidence.items():
        for group in np.flatnonzero(supports[family] > strongest).tolist():
            signs[group] = each.signals[each.chosen[group]]
        strongest = np.maximum(strongest, supports[family])
    return signs


def _pooled(source: Readings, levels: Filter, signal: Signal, own: Reading) -> Reading:
    morning, count = source.morning, source.morning.groups
    noise = Noise(source.groups, signal).deviation()
    trust = morning.reference * (source.plants.chances[:, NONE] + c.CLEAR_BELOW)
    weights = robust_weights(morning.group, own.value, count, trust, own.noise)

    def mean(values: Values) -> Values:
        return mean_by(morning.group, values, count, weights)

    value = mean(own.value)
    share = total(morning.group, weights**2, count) / total(morning.group, weights, count) ** 2
    doubt = mean(own.doubt) + mean((own.value - value[morning.group]) ** 2) * share
    if own.anchor_fall is not None:
        # Warm against a fallen anchor, yet no warmer themselves: wet or chilled, not dry.
        rise = value - levels.baseline(signal)[0][:, NONE]
        value = np.where((rise > 0) & (rise < mean(own.anchor_fall)), value - 2 * rise, value)
    effect = np.column_stack([warmth_effect(noise), np.full(count, c.WET_LEAF_C)])
    return Reading(value, noise, np.ones(count), doubt, effect * mean(own.effect[:, 0])[:, None])


def _stalled(
    source: Readings, of_plants: Mapping[Signal, Reading], thermal: Mapping[Signal, Reading]
) -> dict[Signal, Reading]:
    """Their growth against their own until now. Ageing slows it too, so any warmth overrules it."""
    growth = next((signal for signal in of_plants if signal.growth_loss), None)
    if growth is None:
        return {}
    blind = np.all([np.isnan(reading.value) for reading in thermal.values()], axis=0)
    rate = source.latest_growth(growth)
    usual = np.nan_to_num(source.growth_rate(growth)).clip(0)
    effect = np.outer(usual, (0, 1, 1, 1, 0)) + np.array([*c.LEVEL_WILTING, 0])  # a halt
    noise, nothing = Noise(source.groups, _STALL).deviation(), np.zeros_like(rate)
    return {_STALL: Reading(np.where(blind, -rate, np.nan), noise, nothing + 1, nothing, effect)}


def _others(source: Readings, of_plants: Mapping[Signal, Reading]) -> dict[Signal, Reading]:
    """How much warmer they are than the coolest of the other plants."""
    morning = source.morning
    above, noises = against_references(of_plants, morning.plants)
    others = np.flatnonzero(~morning.reference & ~np.isnan(above))
    if not others.size:
        return {}
    others = others[np.lexsort((above[others], morning.group[others]))]
    counts = np.bincount(morning.group[others], minlength=morning.groups)
    rank = counts.cumsum() - counts + (counts * c.OTHERS_QUANTILE).astype(int)
    coolest = others[rank.clip(max=others.size - 1)]
    noise = noises[coolest]
    value = np.where(counts > 0, -above[coolest] - noise, np.nan)
    effect = np.column_stack([warmth_effect(noise), np.zeros_like(noise)])
    ones = np.ones_like(noise)
    return {
        _OTHERS: Reading(
            value.clip(0), noise, ones, noise**2 / counts, effect, None, c.OTHERS_DRY_TOO
        )
    }
