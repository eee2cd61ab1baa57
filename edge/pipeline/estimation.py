"""Runs the estimator on a stored day, and weighs the models' votes against it."""

import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.verdict import BenchVerdicts, Verdict
from edge.store import estimates, history
from edge.stress.combine import combine_verdicts
from edge.stress.estimator.estimate import Estimate, estimate
from edge.stress.estimator.reset import after_reset
from edge.stress.estimator.state import EstimatorState, pack, unpack
from edge.stress.estimator.verdicts import Findings, findings

PlantLookup = Callable[[Iterable[str]], Mapping[str, Plant]]  # the bench, given a day's plant ids


def verdicts_on(
    db: sqlite3.Connection,
    day: date,
    plants: Mapping[str, Plant],
    looks: Sequence[Observation],
    votes: Mapping[str, Verdict],
    flagged: Collection[str],
    bench_of: PlantLookup,
) -> BenchVerdicts:
    """Call inside a transaction. Each plant's best look comes after its others."""
    usable = _usable(looks, plants)
    if usable:
        today = _step(db, day, plants, usable, _state_before(db, day, bench_of))
        found = findings(today, {seen.plant: seen for seen in usable})
        estimates.save_state(db, day, pack(today.state))
    else:
        found = Findings({}, None, set(), set(), set())
        estimates.save_state(db, day, None)
    best = {seen.plant: seen for seen in looks}
    return combine_verdicts(day, plants, best, found, votes, flagged)


def _state_before(db: sqlite3.Connection, day: date, bench_of: PlantLookup) -> EstimatorState:
    """Days that the stored state lacks, as after an upgrade or a late day, are recomputed."""
    stored = estimates.state_before(db, day)
    state = (stored and unpack(stored)) or EstimatorState()
    before = state.day
    for earlier in estimates.days_with_looks(db, state.day, day):
        looks = history.looks_on(db, earlier)
        plants = bench_of(seen.plant for seen in looks)
        if usable := _usable(looks, plants):
            state = _step(db, earlier, plants, usable, state).state
    if state.day and state.day != before:
        estimates.save_state(db, state.day, pack(state))
    return state


def _step(
    db: sqlite3.Connection,
    day: date,
    plants: Mapping[str, Plant],
    looks: Sequence[Observation],
    state: EstimatorState,
) -> Estimate:
    if state.day and (reset := estimates.resets_between(db, state.day, day)):
        state = after_reset(state, plants, reset, estimates.marked_watered(db, state.day, day))
    return estimate(day, plants, looks, state)


def _usable(looks: Iterable[Observation], plants: Collection[str]) -> list[Observation]:
    return [seen for seen in looks if seen.plant in plants and (seen.has_thermal or seen.has_photo)]
