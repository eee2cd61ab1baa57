"""Runs the estimator on a stored day, and weighs the models' votes against it."""

import sqlite3
from collections.abc import Collection, Mapping, Sequence
from datetime import date

import msgspec
from msgspec.structs import replace

from edge.observation import Observation
from edge.scene import Plant
from edge.stress.reference import BenchMemory, judge_bench
from edge.verdict import BenchVerdicts, Verdict


def verdicts_on(
    db: sqlite3.Connection,
    day: date,
    plants: Mapping[str, Plant],
    looks: Sequence[Observation],
    votes: Mapping[str, Verdict],
    flagged: Collection[str],
) -> BenchVerdicts:
    """Call inside a transaction. `flagged` plants were thirsty when last judged."""
    query = "SELECT day, body FROM estimator WHERE day < ? ORDER BY day DESC LIMIT 1"
    row = db.execute(query, (str(day),)).fetchone()
    memory = msgspec.json.decode(row[1], type=BenchMemory) if row else BenchMemory()
    query = "SELECT plant FROM resets WHERE day >= ? AND day < ?"
    for (plant,) in db.execute(query, (row[0] if row else "", str(day))):
        memory.plants.pop(plant, None)
    today = {seen.plant: seen for seen in looks}
    reference = judge_bench(day, plants, today, memory)
    state = msgspec.json.encode(reference.memory)
    db.execute("REPLACE INTO estimator VALUES (?, ?)", (str(day), state))
    dry, doubted = reference.references_dry, _references_voted_thirsty(plants, votes)
    verdicts = {}
    for name, plant in plants.items():
        seen = today.get(name)
        if seen is None:
            verdict = Verdict(stress="unknown", reason=f"no picture was taken on {day}")
        elif not (seen.has_photo or seen.has_thermal):
            verdict = Verdict(
                stress="unknown", reason="; ".join(seen.problems) or "no usable frame"
            )
        else:
            compared = reference.verdicts[name]
            if compared.stress == "none" and plant.group in doubted:
                reason = "the models find the reference plants thirsty, so they prove nothing"
                compared = Verdict(stress="unknown", reason=reason, indices=compared.indices)
            verdict = _speaker(votes.get(name), compared, references_dry=bool(dry))
        verdicts[name] = verdict
    return BenchVerdicts(verdicts, dry)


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


def _speaker(vote: Verdict | None, compared: Verdict, *, references_dry: bool) -> Verdict:
    if vote is None:
        return compared
    if vote.stress == "unknown":
        return replace(compared, reason="; ".join(dict.fromkeys((vote.reason, compared.reason))))
    # Drying references are evidence against the whole bench, which the models may not see yet.
    if vote.stress == "none" and references_dry and compared.stress != "none":
        return compared
    return replace(vote, indices=compared.indices)
