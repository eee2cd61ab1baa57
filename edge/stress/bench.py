"""One day's judgement of the whole bench: a state for each plant, and what is news."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from statistics import median

from msgspec import Struct
from msgspec.structs import asdict, replace

from edge.config import Config
from edge.observation import Observation, rounded
from edge.payloads import Alert, State, Summary
from edge.scene import Plant
from edge.stress.alerts import Watch, follow
from edge.stress.summary import summarise
from edge.verdict import BenchVerdicts, Verdict


class Carried(Struct, frozen=True, kw_only=True):
    """What the grower has been told. One day hands it to the next."""

    watches: dict[str, Watch] = {}
    references_dry_told: date | None = None

    def forget(self, plants: Collection[str]) -> None:
        for plant in plants:
            self.watches.pop(plant, None)

    def flagged(self) -> set[str]:
        """Plants that were reported thirsty, and not yet as recovered."""
        return {name for name, watch in self.watches.items() if watch.told_on}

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
    judged: BenchVerdicts,
    carried: Carried,
    just_reset: Iterable[str] = (),
) -> tuple[DayResult, Carried]:
    """Give every one of `plants` a state. `today` holds each plant's best look."""
    dry = judged.references_dry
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
        verdict = judged.verdicts[name]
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
    return result, Carried(watches=watches, references_dry_told=dry_told)


def reset_state(plant: str, day: date) -> State:
    return unknown_state(plant, day, "its history was reset; the next day's round starts afresh")


def unknown_state(plant: str, day: date, reason: str) -> State:
    return State(plant=plant, date=day, stress="unknown", stressed=None, reason=reason)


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
