"""One day's judgement of the whole bench: who speaks for each plant, and what is news."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from statistics import median

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from edge.config import Config
from edge.observation import Observation, rounded
from edge.payloads import Alert, State, Summary
from edge.scene import Plant
from edge.stress.alerts import Watch, follow
from edge.stress.reference import BenchMemory, judge_bench
from edge.stress.summary import summarise
from edge.verdict import Verdict


class Carried(Struct, frozen=True, kw_only=True):
    """All that one day hands to the next, so that day 170 costs what day 7 did."""

    bench: BenchMemory = field(default_factory=BenchMemory)
    watches: dict[str, Watch] = {}
    references_dry_told: date | None = None

    def forget(self, plants: Collection[str]) -> None:
        for plant in plants:
            self.bench.plants.pop(plant, None)
            self.watches.pop(plant, None)

    def awaited(self) -> list[str]:
        """Plants with a verdict that would go stale if they were left out of a day."""
        return [
            name for name, seen in self.watches.items() if seen.judged and not seen.silence_told
        ]


@dataclass(frozen=True)
class DayResult:
    states: list[State]
    alerts: list[Alert]
    summary: Summary


def judge_day(
    config: Config,
    day: date,
    plants: Mapping[str, Plant],
    today: Mapping[str, Observation],
    votes: Mapping[str, Verdict],
    carried: Carried,
    just_reset: Iterable[str] = (),
) -> tuple[DayResult, Carried]:
    """Give every one of `plants` a state. `votes` holds the models' verdicts, if there are any."""
    reference = judge_bench(day, plants, today, carried.bench)
    dry = reference.references_dry
    doubted = _references_voted_thirsty(plants, votes)
    warmth = [seen.canopy_c for seen in today.values() if seen.canopy_c is not None]
    bench_c = median(warmth) if len(warmth) > 1 else None

    states, alerts, watches = [], [], dict(carried.watches)
    dry_told = carried.references_dry_told if dry else None
    if dry and (dry_told is None or (day - dry_told).days >= config.alerts.remind_days):
        dry_told = day
        message = f"Check the watering: {dry}."
        name = f"{config.rig}/{day}/references_dry"
        alerts.append(Alert(id=name, event="references_dry", plant=None, date=day, message=message))

    for name, plant in sorted(plants.items()):
        seen, watch = today.get(name), watches.pop(name, Watch())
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
        if verdict.stress == "unknown" and watch.told_on and not watch.good_days:
            verdict = replace(verdict, reason=f"{verdict.reason}; it needed water when last judged")
        states.append(state := _state(plant, day, verdict, seen, bench_c))
        watch, alert = follow(watch, state, config.rig, config.alerts)
        if watch != Watch():
            watches[name] = watch
        if alert:
            alerts.append(alert)

    states += [reset_state(name, day) for name in just_reset]
    result = DayResult(states, alerts, summarise(config.rig, day, states, alerts))
    return result, Carried(bench=reference.memory, watches=watches, references_dry_told=dry_told)


def reset_state(plant: str, day: date) -> State:
    return unknown_state(plant, day, "its history was reset; the next day's round starts afresh")


def unknown_state(plant: str, day: date, reason: str) -> State:
    return State(plant=plant, date=day, stress="unknown", stressed=None, reason=reason)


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


def _state(
    plant: Plant, day: date, verdict: Verdict, seen: Observation | None, bench_c: float | None
) -> State:
    canopy_c = seen.canopy_c if seen else None
    above_bench = None if canopy_c is None or bench_c is None else canopy_c - bench_c
    return State(
        plant=plant.id,
        date=day,
        stress=verdict.stress,
        stressed=None if verdict.stress == "unknown" else verdict.stress != "none",
        label=verdict.label,
        confidence=rounded(verdict.confidence, 2),
        method=verdict.method,
        reason=verdict.reason,
        days=verdict.days,
        votes=verdict.votes,
        canopy_c=rounded(canopy_c, 2),
        cover=rounded(seen.cover if seen else None, 5),
        above_bench_c=rounded(above_bench, 2),
        reference=plant.reference,
        flags=seen.flags if seen else (),
        **asdict(verdict.indices),
    )
