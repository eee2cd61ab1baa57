"""Which method decides: the estimate or the models' vote."""

from collections.abc import Collection, Mapping
from datetime import date

from msgspec.structs import replace

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.verdict import BenchVerdicts, Verdict
from edge.stress import reasons
from edge.stress.estimator.verdicts import Findings


def combine_verdicts(
    day: date,
    plants: Mapping[str, Plant],
    today: Mapping[str, Observation],
    found: Findings,
    votes: Mapping[str, Verdict],
    flagged: Collection[str],
) -> BenchVerdicts:
    """`flagged` plants were reported thirsty, and not yet as recovered."""
    doubted = _references_voted_thirsty(plants, votes)
    absent = _unknown(reasons.NOT_SEEN._replace(reason=reasons.NOT_SEEN.reason.format(day=day)))
    verdicts = {}
    for name, plant in plants.items():
        verdict, vote = found.verdicts.get(name), votes.get(name)
        if verdict is None:
            problems = "; ".join(today[name].problems) if name in today else None
            unusable = reasons.NO_FRAME._replace(reason=problems or reasons.NO_FRAME.reason)
            verdict = absent if problems is None else _unknown(unusable)
        elif vote:
            if verdict.stress == "none" and plant.group in doubted:
                unsure = _unknown(reasons.REFERENCES_VOTED_THIRSTY)
                verdict = replace(unsure, indices=verdict.indices)
            half_blind = name in flagged and name in found.had_thermal
            may_clear = not (half_blind or name in found.not_well)
            verdict = _decided(verdict, vote, may_clear, name not in found.not_thirsty)
        verdicts[name] = verdict
    return BenchVerdicts(verdicts, found.references_dry)


def _decided(estimate: Verdict, vote: Verdict, may_clear: bool, may_flag: bool) -> Verdict:
    """The vote stands where it agrees with the estimate, or the estimate has nothing against it."""
    if vote.stress == "unknown":
        return replace(estimate, reason="; ".join(dict.fromkeys((vote.reason, estimate.reason))))
    if estimate.stress == "unknown":
        stands = may_clear if vote.stress == "none" else may_flag
    else:
        stands = (vote.stress == "none") == (estimate.stress == "none")
    if stands:
        return replace(vote, indices=estimate.indices)
    return replace(estimate, votes=vote.votes, label=vote.label)


def _references_voted_thirsty(
    plants: Mapping[str, Plant], votes: Mapping[str, Verdict]
) -> set[str]:
    """The groups in which the models call most reference plants stressed."""
    margins: dict[str, int] = {}
    for name, vote in votes.items():
        if plants[name].reference and vote.stress != "unknown":
            group = plants[name].group
            margins[group] = margins.get(group, 0) + (-1 if vote.stress == "none" else 1)
    return {group for group, margin in margins.items() if margin > 0}


def _unknown(obstacle: reasons.UnknownCause) -> Verdict:
    return Verdict(stress="unknown", reason=obstacle.reason, next_step=obstacle.next_step)
