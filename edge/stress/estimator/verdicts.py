"""Turns an estimate into a verdict for each plant that was looked at."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from edge.core.observation import Observation
from edge.core.verdict import LEVELS, Indices, Verdict
from edge.stress import constants as c
from edge.stress import reasons
from edge.stress.estimator.estimate import UNKNOWN, Estimate
from edge.stress.estimator.filter import NONE
from edge.stress.indices import conductance_index, vpd_kpa
from edge.stress.looks import Flags, Values
from edge.stress.reasons import UnknownCause


@dataclass(frozen=True)
class Findings:
    verdicts: dict[str, Verdict]
    references_dry: str | None
    # Of the plants that are unknown: those that the estimate has something against calling well,
    # and those that it has something against calling thirsty.
    not_well: set[str]
    not_thirsty: set[str]
    had_thermal: set[str]  # plants that lack a temperature today, and had one before


def findings(estimate: Estimate, today: Mapping[str, Observation]) -> Findings:
    """`today` holds each plant's best look."""
    names, thirst, trust = estimate.state.plants.names, estimate.thirst, estimate.trust
    columns = zip(
        names,
        estimate.level.tolist(),
        np.where(estimate.level == NONE, 1 - thirst, thirst).tolist(),
        estimate.leading,
        _known(estimate.above_references_c),
        _known(estimate.growth_share),
        estimate.mornings.astype(int).tolist(),
        strict=True,
    )
    verdicts = {}
    for row, (name, level, sure, signal, above, growth, days) in enumerate(columns):
        if (seen := today.get(name)) is None:
            continue
        indices = _indices(seen, above, growth)
        found = signal and reasons.finding(signal, indices, seen, thirsty=level != NONE)
        if level == UNKNOWN:
            reason, next_step = _unknown_cause(estimate, row, seen, found)
            verdict = Verdict(stress="unknown", reason=reason, next_step=next_step, indices=indices)
        else:
            verdict = Verdict(
                stress=LEVELS[level],
                reason=f"{found}, which is normal" if level == NONE else found or reasons.LINGERING,
                method="reference",
                confidence=sure,
                days=days,
                indices=indices,
            )
        verdicts[name] = verdict

    def unknown(where: Flags) -> set[str]:
        return {names[row] for row in np.flatnonzero(where & (estimate.level == UNKNOWN)).tolist()}

    blocked = trust.bars_none | estimate.awaits_warmth
    cold = (
        np.bincount(trust.morning.looks.plant, trust.morning.looks.canopy > -np.inf, len(names))
        == 0
    )
    warmed = ~np.isnan(estimate.state.plants.recall("heat", 3)[:, 0])
    return Findings(
        verdicts,
        _references_dry(estimate),
        not_well=unknown(blocked | estimate.visible),
        not_thirsty=unknown(~blocked & estimate.visible & (thirst < c.KEEP_FLAG_ABOVE)),
        had_thermal={names[row] for row in np.flatnonzero(cold & warmed).tolist()},
    )


def _known(values: Values) -> list[float | None]:
    rounded: list[float | None] = np.where(np.isfinite(values), values.round(2) + 0, None).tolist()  # type: ignore[call-overload]
    return rounded


def _indices(seen: Observation, above: float | None, growth: float | None) -> Indices:
    air, humidity, cwsi = seen.air_c, seen.humidity_percent, seen.cwsi
    ig = None if cwsi is None else conductance_index(cwsi)
    return Indices(
        above_reference_c=None if seen.canopy_c is None and cwsi is not None else above,
        growth_vs_reference=growth,
        cwsi=None if cwsi is None else round(cwsi, 2),
        ig=None if ig is None else round(ig, 2),
        vpd_kpa=None if air is None or humidity is None else round(vpd_kpa(air, humidity), 2),
    )


def _unknown_cause(
    estimate: Estimate, row: int, seen: Observation, found: str | None
) -> UnknownCause:
    """The first thing that stands between this plant and a verdict."""
    trust = estimate.trust
    morning, references = trust.morning, trust.references
    group, floor = morning.group[row], trust.odd_floor[row]
    if estimate.awaits_warmth[row] and not seen.has_thermal:
        return _with_problem(reasons.NO_WARMTH, seen)
    if trust.soaked[row]:
        return reasons.WET_LEAVES
    if floor:
        reason, next_step = reasons.ODD_FLOOR
        return UnknownCause(reason.format("warmer" if floor > 0 else "cooler"), next_step)
    if seen.has_thermal and morning.shown[row] < c.DULL_BELOW:
        return reasons.DULL_MORNING
    if references.doubted[group]:
        return reasons.REFERENCES_WET if references.wet[group] else reasons.REFERENCES_DOUBTED
    if trust.hot[row]:
        return reasons.TOO_HOT
    if estimate.stunted[row] and estimate.thirst[row] < c.CLEAR_BELOW:
        return reasons.STUNTED
    if estimate.visible[row]:
        return reasons.suspicion(found) if found else reasons.UNSETTLED
    if estimate.seen[row] and estimate.mornings[row] > 2:
        return (
            reasons.TOO_NOISY
            if seen.has_thermal
            else _with_problem(reasons.TOO_LITTLE_GROWTH, seen)
        )
    if estimate.has_reading[row]:
        return _with_problem(reasons.FIRST_DAYS, seen)
    if not morning.has_references[group]:
        return _with_problem(reasons.NO_REFERENCES, seen)
    if seen.flags and not seen.has_thermal:
        return _with_problem(reasons.COVER_NOT_ITS_OWN, seen)
    return _with_problem(reasons.NO_REFERENCE_TODAY, seen)


def _with_problem(obstacle: UnknownCause, seen: Observation) -> UnknownCause:
    return obstacle._replace(reason="; ".join([*seen.problems, obstacle.reason]))


def _references_dry(estimate: Estimate) -> str | None:
    references, groups, clauses = estimate.trust.references, estimate.state.groups.names, []
    for number in np.flatnonzero(references.dry).tolist():
        why = reasons.dry_references(references.sign[number], hot=references.hot[number])
        clauses.append(f"in group {groups[number]}, {why}" if groups[number] else why)
    more = [f"and so on in {len(clauses) - 3} more groups"] if clauses[4:] else []
    return "; ".join(clauses[:3] + more if more else clauses) or None
