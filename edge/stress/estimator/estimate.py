"""One day's estimate of every plant's thirst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from edge.observation import Observation
from edge.scene import Plant
from edge.stress import constants as c
from edge.stress.estimator.changes import at_first, of_plants
from edge.stress.estimator.evidence import Evidence, gather, support
from edge.stress.estimator.filter import NONE, Filter, Reading
from edge.stress.estimator.heat import too_hot
from edge.stress.estimator.morning import Morning, smooth
from edge.stress.estimator.noise import Noise
from edge.stress.estimator.readings import Readings, against_references, warmth_effect
from edge.stress.estimator.references import References, watch_references
from edge.stress.estimator.state import EstimatorState
from edge.stress.looks import Flags, Index, Values
from edge.stress.signals import SIGNALS
from edge.stress.signals.anchors import FLOOR, excess_heat
from edge.stress.signals.signal import WARMTH, Signal

UNKNOWN = -1


@dataclass(frozen=True)
class Estimate:
    """Arrays have an entry for each of `state.plants.names`."""

    state: EstimatorState  # for the next day
    morning: Morning
    references: References
    chances: Values  # of each level
    level: Index  # into LEVELS, or UNKNOWN
    evidence: dict[str, Evidence]  # by family
    support: dict[str, Values]  # how many times likelier each family made thirst today
    odd_floor: Values
    hot: Flags  # it has no references, and has never been as cool as a watered plant
    awaits_warmth: Flags  # warmth found it thirsty, and there is none to go by today
    seen: Flags  # by any signal
    learning: Flags  # it has a reading, if only the first of its kind
    shown: Values  # the share of a thirst that its leaves could show today
    visible: Flags  # whether today's signals would have shown thirst
    mornings: Values  # with evidence, since its history began
    above_references_c: Values
    growth_share: Values  # of the references' growth lately


def estimate(
    day: date, plants: Mapping[str, Plant], looks: Sequence[Observation], before: EstimatorState
) -> Estimate:
    """`looks` are of these plants, and there is at least one. `before` is not changed."""
    days = (day - before.day).days if before.day else 1
    state = _carried_over(before, day, plants, days)
    with np.errstate(all="ignore"):  # NaN stands for what is missing, and passes through
        morning = Morning(state, plants, looks)
        state.plants.recall("unseen")[morning.looks.plant] = 0
        start, overnight = at_first(c.THIRSTY_AT_FIRST, 4), of_plants(state.plants.recall("worst"))
        levels = Filter(state.plants, start, overnight, days)
        return _estimate(state, morning, levels)


def _carried_over(
    before: EstimatorState, day: date, plants: Mapping[str, Plant], days: int
) -> EstimatorState:
    unseen = before.plants.arrays.get("unseen", np.zeros(len(before.plants.names))) + days
    recent = np.flatnonzero(unseen < c.FORGOTTEN_DAYS).tolist()
    kept = {name: before.group_of[name] for name in map(before.plants.names.__getitem__, recent)}
    group_of = kept | {name: plant.group for name, plant in plants.items()}
    strangers = {name for name, group in group_of.items() if kept.get(name) != group}
    memory = before.plants.of(sorted(group_of), strangers)
    memory.recall("unseen")[:] += days
    groups = sorted(set(group_of.values()))
    return EstimatorState(
        day, memory, before.groups.of(groups, {*groups} - {*kept.values()}), group_of
    )


def _estimate(state: EstimatorState, morning: Morning, levels: Filter) -> Estimate:
    source = Readings(morning, levels, state.groups)
    readings = {signal: reading for signal in SIGNALS if (reading := source.take(signal))}
    references = watch_references(source, readings)
    odd_floor = morning.odd_floor(state.plants.recall("floor"))
    hot = too_hot(state.plants, morning.of_plants(excess_heat(morning.looks))) > 0
    hot &= ~morning.has_references[morning.group]
    doubted = references.doubted[morning.group]
    state.groups.recall("doubted")[:] = references.doubted

    above_references_c = against_references(readings, morning.plants)[0]

    preference = {}
    for signal, reading in readings.items():
        if reading.anchor_fall is not None:
            reading.doubt += (reading.anchor_fall - c.ANCHOR_FALL_C).clip(0) ** 2
            reading.value[hot | references.hot[morning.group]] = np.nan
        preference[signal] = _preference(signal, morning, references)
        if signal.family == WARMTH:
            reading.value[odd_floor != 0] = np.nan
        reading.value[preference[signal] == 0] = np.nan
        _learn_noise(source, signal, reading, trusted=~doubted)
    _scale_warmth(readings)
    growth_share = _growth_share(source, readings)

    learning = np.any(
        [np.zeros_like(hot), *(~np.isnan(r.value) for r in readings.values())], axis=0
    )
    evidence = gather(levels, readings, preference)
    warmth = evidence.get(WARMTH)
    by_warmth = state.plants.recall("by warmth")
    no_warmth = warmth.visibility < c.LEAST_VISIBILITY if warmth else True
    awaits_warmth = (by_warmth == 1) & no_warmth
    for each in evidence.values():  # what could not have seen the thirst cannot clear it
        each.ratios[awaits_warmth] = each.ratios[awaits_warmth].clip(1)
    supports = {family: support(each, levels.chances) for family, each in evidence.items()}
    for each in evidence.values():
        levels.weigh(each.ratios)

    visibility = np.sqrt(sum(each.visibility**2 for each in evidence.values()) + np.zeros_like(hot))
    seen = np.any([np.zeros_like(hot), *(each.seen for each in evidence.values())], axis=0)
    visible = visibility >= c.LEAST_VISIBILITY
    mornings = state.plants.recall("mornings")
    mornings[:] = np.nan_to_num(mornings) + seen
    may_clear = visible & ~(doubted | hot | awaits_warmth)
    level = _cut(levels.chances, state.plants.recall("level"), seen, may_clear & (odd_floor == 0))
    by_warmth[supports.get(WARMTH, 0) > np.ones_like(hot) * c.KEEP_LEVEL_ODDS] = 1
    by_warmth[level == NONE] = 0
    worst = state.plants.recall("worst")
    worst[:] = np.where(level == NONE, NONE, np.fmax(worst, level))
    return Estimate(
        state, morning, references, levels.chances, level, evidence, supports, odd_floor, hot,
        awaits_warmth, seen, learning, morning.of_plants(morning.sensitivity), visible, mornings, above_references_c, growth_share,
    )  # fmt: skip


def _preference(signal: Signal, morning: Morning, references: References) -> Values:
    """Sound references share the plant's weather, so they tell more than its own past does."""
    if signal.anchor:
        # With no references to say otherwise, a change against the floor may be only the weather.
        usable = morning.has_references | (signal not in FLOOR[:1])
        weight = usable * np.where(references.doubted, 1.0 * ~references.wet, 0.5)
    elif signal.family == WARMTH:  # warmer than dry references is thirsty still
        weight = np.where(references.doubted, 1e-3 * ~references.wet, 1)
    else:
        weight = 1.0 * ~references.doubted
    return np.asarray(weight[morning.group])


def _learn_noise(source: Readings, signal: Signal, reading: Reading, trusted: Flags) -> None:
    """Thirst only raises a reading, so of plants other than references only the low ones count."""
    morning, noise = source.morning, Noise(source.groups, signal)
    errors = np.divide(*source.plants.surprise(signal, reading))
    weights = source.plants.chances[:, NONE] * trusted * (morning.reference | (errors < 0))
    # All plants share the day's weather, so many say little more about an anchor than one does.
    noise.learn(morning.group, errors, weights, c.ANCHOR_READINGS if signal.anchor else np.inf)
    reading.noise = noise.deviation()[morning.group]


def _scale_warmth(readings: Mapping[Signal, Reading]) -> None:
    """Thirst warms a leaf by the same degrees whichever gauge reads it."""
    gauges = [reading for signal, reading in readings.items() if signal.family == WARMTH]
    if gauges:
        noise = np.min([np.where(np.isnan(own.value), np.inf, own.noise) for own in gauges], axis=0)
        effect = warmth_effect(np.where(np.isinf(noise), np.nan, noise))
        for reading in gauges:
            reading.effect = reading.effect * effect


def _growth_share(source: Readings, readings: Mapping[Signal, Reading]) -> Values:
    """Each plant's growth lately against the references', where they grow enough to tell."""
    morning = source.morning
    signal = next((signal for signal in readings if signal.growth_loss), None)
    if signal is None:
        return np.full(morning.plants, np.nan)
    reading = readings[signal]
    lag, last, age = source.plants.memory.recall("lag", 3).T
    age += source.plants.days
    smooth(lag, (reading.value - last) / age)
    seen = ~np.isnan(reading.value)
    last[seen], age[seen] = reading.value[seen], 0
    rate = source.growth_rate(signal)[morning.group]
    return np.where(seen & (rate > reading.noise / 2), 1 - lag / rate, np.nan)


def _cut(chances: Values, last: Values, seen: Flags, may_clear: Flags) -> Index:
    """`last` is each plant's latest level that was not unknown, and is moved on."""
    thirst, rows = 1 - chances[:, NONE], np.arange(len(chances))
    held = np.nan_to_num(last).astype(np.intp)
    likeliest = 1 + chances[:, 1:].argmax(axis=1)
    keeps = (held > NONE) & (c.KEEP_LEVEL_ODDS * chances[rows, held] > chances[rows, likeliest])
    flagged = seen & (thirst > np.where(held > NONE, c.KEEP_FLAG_ABOVE, c.FLAG_ABOVE))
    cleared = may_clear & (thirst < c.CLEAR_BELOW)
    level = np.select([flagged & keeps, flagged, cleared], [held, likeliest, NONE], UNKNOWN)
    last[level != UNKNOWN] = level[level != UNKNOWN]
    return level
