"""One day's estimate of every plant's thirst."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.stress import constants as c
from edge.stress.estimator.changes import of_plants
from edge.stress.estimator.evidence import Evidence, gather, strongest, weigh
from edge.stress.estimator.filter import NONE, SEVERE, Filter, Reading
from edge.stress.estimator.growth_rate import growth_share
from edge.stress.estimator.morning import Morning
from edge.stress.estimator.noise import Noise
from edge.stress.estimator.readings import above_references, read_signals, warmth_effect
from edge.stress.estimator.references import watch_references
from edge.stress.estimator.state import EstimatorState
from edge.stress.estimator.trust import Trust
from edge.stress.looks import Flags, Index, Values, first_known
from edge.stress.signals.growth import GROWTH
from edge.stress.signals.signal import WARMTH, Signal

UNKNOWN = -1


@dataclass(frozen=True)
class Estimate:
    """Arrays have an entry for each of `state.plants.names`."""

    state: EstimatorState  # for the next day
    trust: Trust
    thirst: Values  # the probability of any level but none
    level: Index  # into LEVELS, or UNKNOWN
    leading: list[Signal | None]  # that could show most if it is well; else that moved it most
    has_reading: Flags  # if only the first of its kind
    seen: Flags  # by a signal that has a baseline
    visible: Flags  # whether today's signals would have shown thirst
    awaits_warmth: Flags  # warmth found it thirsty, and there is none to go by today
    stunted: Flags  # its growth keeps pointing to thirst, whatever its warmth says
    mornings: Values  # with evidence, since its history began
    above_references_c: Values
    growth_share: Values  # of the references' growth lately


def estimate(
    day: date, plants: Mapping[str, Plant], looks: Sequence[Observation], before: EstimatorState
) -> Estimate:
    """`looks` are of these plants, and there is at least one. `before` is not changed."""
    days = (day - before.day).days if before.day else 1
    state = before.carried_to(day, {name: plant.group for name, plant in plants.items()})
    with np.errstate(all="ignore"):  # NaN stands for what is missing, and passes through
        morning = Morning(state, plants, looks)
        levels = Filter(state.plants, of_plants(state.plants.recall("worst")), days)
        readings = read_signals(morning, levels)
        above = above_references(readings, morning.plants)
        trust = Trust.of(morning, watch_references(morning, levels, readings, above))

        claims = {signal: trust.temper(signal, own) for signal, own in readings.items()}
        for signal, reading in readings.items():
            _learn_noise(trust, levels, signal, reading)
        _scale_warmth(readings)
        evidence = gather(levels, readings, claims)
        awaits_warmth = _hold_for_warmth(state, evidence)
        support = weigh(levels, evidence)
        for signal, reading in readings.items():
            levels.learn(signal, reading)
        shares = [
            growth_share(morning, days, s, r) for s, r in readings.items() if any(s.growth_loss)
        ]

    nobody = np.zeros(morning.plants, bool)
    seen = np.any([nobody, *(each.seen for each in evidence.values())], axis=0)
    visibility = {family: each.visibility for family, each in evidence.items()}
    visible = np.linalg.norm([nobody, *visibility.values()], axis=0) >= c.LEAST_VISIBILITY
    stunted = _stunted(state, support)
    may_clear = visible & ~(trust.bars_none | awaits_warmth | stunted)
    level = _cut(levels, trust, seen, _may_flag(levels, evidence, support), may_clear)
    _remember(state, level, seen, support.get(WARMTH, np.ones(morning.plants)))
    weights = {f: np.where(level == NONE, visibility[f], support[f]) for f in evidence}
    return Estimate(
        state=state,
        trust=trust,
        thirst=levels.thirst,
        level=level,
        leading=strongest(evidence, weights, np.sqrt(c.CLEAR_ODDS) * (level != NONE)),
        has_reading=np.any([nobody, *(~np.isnan(r.value) for r in readings.values())], axis=0),
        seen=seen,
        visible=visible,
        awaits_warmth=awaits_warmth,
        stunted=stunted,
        mornings=state.plants.recall("mornings"),
        above_references_c=above.value,
        growth_share=first_known(np.full(morning.plants, np.nan), *shares),
    )


def _learn_noise(trust: Trust, levels: Filter, signal: Signal, reading: Reading) -> None:
    """Thirst only raises a reading, so of plants other than references only the low ones count.

    Very cool ones do not: they are how dry references show.
    """
    morning = trust.morning
    noise, errors = Noise(morning.state.groups, signal), levels.surprise(signal, reading)
    well = levels.chances[:, NONE] * ~trust.doubted
    # All plants share the day's weather, so many say little more about an anchor than one does.
    most = c.ANCHOR_READINGS if signal.anchor else np.inf
    low = (errors < 0) & ((errors > -c.WILD) | (signal.family != WARMTH))
    noise.learn(morning.group, errors, well * (morning.reference | low), most)
    reading.noise = noise.deviation()[morning.group]
    if signal.daily_effect:
        earlier = levels.memory.recall(f"error {signal.name}")
        noise.learn_wander(errors, earlier, well * (morning.reference | (earlier < 0)))
        earlier[:] = first_known(errors, earlier)


def _scale_warmth(readings: Mapping[Signal, Reading]) -> None:
    """Thirst warms a leaf by the same degrees whichever gauge reads it."""
    if gauges := [reading for signal, reading in readings.items() if signal.family == WARMTH]:
        effect = warmth_effect(np.fmin.reduce([own.noise + 0 * own.value for own in gauges]))
        for reading in gauges:
            reading.effect = reading.effect * effect


def _hold_for_warmth(state: EstimatorState, evidence: Mapping[str, Evidence]) -> Flags:
    """What could not have seen the thirst cannot clear it."""
    held: Flags = state.plants.recall("by warmth") == 1
    if WARMTH in evidence:
        held &= evidence[WARMTH].visibility < c.LEAST_VISIBILITY
    for each in evidence.values():
        each.ratios[held] = each.ratios[held].clip(1)
    return held


def _stunted(state: EstimatorState, support: Mapping[str, Values]) -> Flags:
    """A CUSUM of growth's evidence. Leaves that are always wet look cool, and would outvote it."""
    total = state.plants.recall("slow growth")
    today = np.log(support.get(GROWTH, 1)).clip(-c.SLOW_GROWTH_STEP, c.SLOW_GROWTH_STEP)
    total[:] = (c.SLOW_GROWTH_KEPT * np.nan_to_num(total) + today).clip(0, 2 * c.STUNTED_ABOVE)
    total[state.plants.recall("worst") > NONE] = 0  # a known thirst explains it
    return np.asarray((total > c.STUNTED_ABOVE) & (WARMTH in support))


def _may_flag(
    levels: Filter, evidence: Mapping[str, Evidence], support: Mapping[str, Values]
) -> Flags:
    """A new flag needs something that was seen today, and that the weather would not explain."""
    shown: Flags = np.prod([np.ones_like(levels.thirst), *support.values()], axis=0) > 1
    if warmth := evidence.get(WARMTH):
        own_past = np.array([not signal.baseline_sd for signal in warmth.signals])[warmth.chosen]
        shown &= ~(own_past & warmth.seen) | (levels.beyond_mild > c.KEEP_FLAG_ABOVE)
    return shown


def _cut(levels: Filter, trust: Trust, seen: Flags, may_flag: Flags, may_clear: Flags) -> Index:
    chances, rows, references = levels.chances, np.arange(len(seen)), trust.references
    held = np.nan_to_num(levels.memory.recall("level")).astype(np.intp)
    likeliest = 1 + chances[:, 1:].argmax(axis=1)
    keeps = (held > NONE) & (c.CLEAR_ODDS * chances[rows, held] > chances[rows, likeliest])
    # Against references that may be wet, any plant looks moderately thirsty.
    wetness = np.where(references.wet, 0, references.wetness)[trust.morning.group]
    unfair = wetness * references.coolest[trust.morning.group]
    sure = levels.thirst - unfair * (levels.thirst - chances[:, SEVERE]) > c.FLAG_ABOVE
    flagged = seen & np.where(held > NONE, levels.thirst > c.KEEP_FLAG_ABOVE, sure & may_flag)
    # And on a wet bench, any plant looks recovered.
    cleared = may_clear & (levels.thirst + (held > NONE) * wetness < c.CLEAR_BELOW)
    return np.select([flagged & keeps, flagged, cleared], [held, likeliest, NONE], UNKNOWN)


def _remember(state: EstimatorState, level: Index, seen: Flags, by_warmth: Values) -> None:
    recall = state.plants.recall
    recall("level")[level != UNKNOWN] = level[level != UNKNOWN]
    recall("worst")[:] = np.where(level == NONE, NONE, np.fmax(recall("worst"), level))
    recall("by warmth")[by_warmth > c.CLEAR_ODDS] = 1
    recall("by warmth")[level == NONE] = 0
    recall("mornings")[:] = np.nan_to_num(recall("mornings")) + seen
