"""Watches each group's references, as one, with the filter that watches the plants.

A dead pump warms every plant alike, so it shows only against the anchors, the references' own past
and any plants that still have water.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.changes import of_references
from edge.stress.estimator.evidence import Evidence, gather, strongest, weigh
from edge.stress.estimator.filter import NONE, THIRSTY, WET, Filter, Reading
from edge.stress.estimator.growth_rate import latest_growth
from edge.stress.estimator.heat import too_hot
from edge.stress.estimator.morning import Morning, smooth
from edge.stress.estimator.noise import Noise
from edge.stress.estimator.readings import AboveReferences, day_reading, warmth_effect
from edge.stress.looks import (
    Flags,
    Values,
    mean_by,
    quantile_rows,
    robust_weights,
    total,
    variance_share,
)
from edge.stress.signals.anchors import excess_heat
from edge.stress.signals.of_references import BARE, OTHERS, STALL
from edge.stress.signals.signal import WARMTH, Signal


@dataclass(frozen=True)
class References:
    """One entry for each group."""

    wetness: Values  # the probability that their leaves are wet, or chilled
    coolest: Flags  # nearly all other plants are warmer, by most of what wet leaves would explain
    wet: Flags
    hot: Flags  # they have never been seen as cool as watered plants are
    dry: Flags  # the fault, which lasts until they are seen to be well
    doubted: Flags  # for any of these reasons
    sign: list[Signal | None]  # what spoke most for thirst today


def watch_references(
    morning: Morning, plants: Filter, of_plants: Mapping[Signal, Reading], above: AboveReferences
) -> References:
    memory = morning.state.groups
    levels = Filter(memory, of_references(), plants.days)
    hot = too_hot(memory, morning.of_references(excess_heat(morning.looks)))
    readings = _anchored(morning, plants, levels, of_plants)
    for reading in readings.values():
        reading.value[hot] = np.nan  # it would be taken for normal
    readings |= _stalled(morning, of_plants, readings)
    noises = {signal: Noise(memory, signal) for signal in readings}
    for signal, noise in noises.items():
        levels.let_wander(signal, noise.wander())
    coolest, count = _coolest_others(morning, above)
    readings[OTHERS] = replace(coolest, value=coolest.value.clip(0))  # warmer others are no news
    levels.let_wander(OTHERS, np.zeros(morning.groups))

    evidence = gather(levels, readings, {})
    _reconcile(evidence)
    overnight = _overnight_jump(morning, coolest, count) * _overnight_cure(morning, above)
    evidence[OTHERS.family].ratios[:, WET] = overnight
    before = levels.chances.copy()
    support = weigh(levels, evidence)
    for signal, noise in noises.items():
        errors = levels.surprise(signal, readings[signal])
        noise.learn(np.arange(morning.groups), errors, levels.known_well, 1)
    for signal, reading in readings.items():
        levels.learn(signal, reading)

    sign = strongest(evidence, support, np.ones(morning.groups))
    alone = coolest.value + coolest.noise < c.WET_LEAF_C * c.WET_ALONE_SHARE
    references = _concluded(morning, levels, evidence, hot, alone, sign)
    # Misting goes on day after day, but a cold snap says nothing about tomorrow's leaves.
    cold_snap = references.wet & (morning.chill > c.COLD_SNAP_C)
    levels.chances[cold_snap] = before[cold_snap]
    return references


def _reconcile(evidence: Mapping[str, Evidence]) -> None:
    """Each family knows something that the others cannot."""
    others = evidence[OTHERS.family].ratios
    others.clip(1, out=others)  # they may be as dry as the references
    if WARMTH in evidence:  # hot weather warms the bare canopy too, and an anchor knows better
        bare, anchored = evidence[BARE.family].ratios, evidence[WARMTH].seen
        bare[anchored, 1:] /= bare[anchored, :WET].max(axis=1, keepdims=True)
        against = evidence[WARMTH].ratios
        against[:, WET] *= np.where(against[:, THIRSTY].max(axis=1) > 1, c.WET_ANCHOR_SHARE, 1)
    # Their own past cannot vouch for references that may have been dry all through it.
    given_away = others[:, THIRSTY].max(axis=1) > c.CLEAR_ODDS
    for each in evidence.values():
        each.ratios[given_away, :WET] = each.ratios[given_away, :WET].clip(1)


def _concluded(
    morning: Morning,
    levels: Filter,
    evidence: Mapping[str, Evidence],
    hot: Flags,
    coolest: Flags,
    sign: list[Signal | None],
) -> References:
    memory = levels.memory
    # Other plants that are no cooler may be dry too, so they cannot end the fault.
    seen = np.any([each.seen for f, each in evidence.items() if f != OTHERS.family], axis=0)
    memory.recall("mornings")[:] = np.nan_to_num(memory.recall("mornings")) + seen
    wetness = levels.chances[:, WET]
    wet, suspect = wetness > c.WET_ABOVE, (levels.thirst > c.DOUBT_REFERENCES_ABOVE) | hot
    dry, doubted, run = memory.recall("dry"), memory.recall("doubted"), memory.recall("suspected")
    run[:] = (np.nan_to_num(run) + (seen | hot)) * suspect
    lasting = (dry == 1) & (suspect | wet | ~seen)
    found = (levels.thirst > c.FLAG_ABOVE) | (run >= c.SUSPECT_MORNINGS)
    dry[:] = morning.has_references & (found | lasting)
    doubted[:] = morning.has_references & (suspect | wet | (dry == 1))
    return References(wetness, coolest, wet, hot, dry == 1, doubted == 1, sign)


def _anchored(
    morning: Morning, plants: Filter, levels: Filter, of_plants: Mapping[Signal, Reading]
) -> dict[Signal, Reading]:
    canopy, noise = BARE.measure(morning.looks), np.full(morning.plants, c.FIRST_NOISE_C)
    gauges = {BARE: day_reading(morning, BARE, canopy, np.zeros_like(canopy), noise)}
    gauges |= {signal: own for signal, own in of_plants.items() if signal.anchor}
    trust = morning.reference * (plants.chances[:, NONE] + c.CLEAR_BELOW)
    readings = {}
    for signal, own in gauges.items():
        pooled = replace(signal, name=f"{signal.name} of references")
        readings[pooled] = reading = _pooled(morning, pooled, own, trust)
        if signal.anchor:
            # Mist may chill the anchor more than the leaves. The bare canopy tells it from thirst.
            rise = reading.value - levels.baseline(pooled)[0][:, NONE]
            either = (rise > 0) & ~np.isnan(morning.of_references(canopy))
            reading.effect[either, WET] = np.maximum(rise, -c.WET_LEAF_C)[either]
    return readings


def _pooled(morning: Morning, signal: Signal, own: Reading, trust: Values) -> Reading:
    group, count = morning.group, morning.groups
    weights = robust_weights(group, own.value, count, trust, own.noise)
    value = mean_by(group, own.value, count, weights)
    scatter = mean_by(group, (own.value - value[group]) ** 2, count, weights)
    share = variance_share(group, weights, count)
    extra_variance = mean_by(group, own.extra_variance, count, weights) + share * scatter.clip(
        c.FIRST_NOISE_C**2
    )
    noise = Noise(morning.state.groups, signal).deviation()
    effect = np.column_stack([warmth_effect(noise), np.full(count, c.WET_LEAF_C)])
    effect *= mean_by(group, own.effect[:, 0], count, weights)[:, None]
    return Reading(value, noise, np.ones(count), extra_variance, effect)


def _stalled(
    morning: Morning, of_plants: Mapping[Signal, Reading], thermal: Mapping[Signal, Reading]
) -> dict[Signal, Reading]:
    """A halt in their growth. Ageing slows it too, so any temperature overrules it."""
    growth = next((signal for signal in of_plants if any(signal.growth_loss)), None)
    if growth is None:
        return {}
    blind = np.all([np.isnan(reading.value) for reading in thermal.values()], axis=0)
    latest, before = latest_growth(morning, growth), morning.state.groups.recall("usual growth")
    value, usual = np.where(blind, before - latest, np.nan), np.nan_to_num(before).clip(0)
    smooth(before, latest, c.STALL_SMOOTHING)
    effect = np.outer(usual, (0, 1, 1, 1, 0)) + np.array([*c.LEVEL_WILTING, 0])
    noise, ageing = Noise(morning.state.groups, STALL).deviation(), (c.AGEING_CV * usual) ** 2
    return {STALL: Reading(value, noise, np.ones_like(value), ageing, effect)}


def _coolest_others(morning: Morning, above: AboveReferences) -> tuple[Reading, Values]:
    """How much warmer the references are than the coolest of the other plants would have them.

    With the number of those plants.
    """
    others = np.where(morning.reference, np.nan, above.value)
    counts = total(morning.group, 1.0 * ~np.isnan(others), morning.groups)
    coolest = quantile_rows(morning.group, others, morning.groups, c.OTHERS_QUANTILE)
    noise = np.where(coolest >= 0, above.noise[coolest], np.nan)
    effect = np.column_stack([warmth_effect(noise), np.zeros_like(noise)])
    value, extra_variance = (
        -above.value[coolest] - noise,
        noise**2 / counts + above.extra_variance[coolest],
    )
    return Reading(
        value, noise, np.ones_like(noise), extra_variance, effect, c.OTHERS_DRY_TOO
    ), counts


def _overnight_jump(morning: Morning, coolest: Reading, count: Values) -> Values:
    """How many times likelier wet references are, when all the others seem to warm at once."""
    usual = morning.state.groups.recall("coolest others")
    jump = (usual - coolest.value).clip(0, -c.WET_LEAF_C)
    smooth(usual, coolest.value)
    short = (jump + c.WET_LEAF_C) ** 2
    against_noise = np.exp((jump**2 - short) / (2 * coolest.variance))
    together = np.minimum(count**2 / 4, c.MOST_JUMP_ODDS)  # a few may well dry out on one day
    against_thirst = together * np.exp(-short / (2 * c.FIRST_NOISE_C**2))
    return np.asarray(np.fmin(against_noise, against_thirst).clip(1) ** ~np.isnan(jump))


def _overnight_cure(morning: Morning, above: AboveReferences) -> Values:
    """The same, when plants that were far warmer than the references are suddenly as cool.

    After a watering they stay warm for another day.
    """
    last = morning.state.plants.recall("last warmth")
    were_hot = (morning.state.plants.recall("level") > NONE) & (last > -c.WET_LEAF_C)
    left = mean_by(morning.group, above.value / last, morning.groups, were_hot.astype(float))
    last[:] = above.value
    return np.where(left < c.CURED_SHARE, c.MOST_JUMP_ODDS, 1)
