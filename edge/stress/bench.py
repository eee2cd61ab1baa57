"""One day's judgement of the whole bench: a state for each plant, and what is news."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from statistics import median

import msgspec
from msgspec.structs import replace

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.payloads import Alert, State, Summary
from edge.core.verdict import BenchVerdicts, Verdict
from edge.stress.alerts import AlertState, follow, plant_alert
from edge.stress.grace import Grace
from edge.stress.summary import summarise

WAIT_FOR_A_ROUND = "wait for the next round"
CHECK_THE_RIG = "if this lasts, run edge-rig doctor"


class BenchAlertState(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the grower has been told. One day hands it to the next."""

    well: dict[str, date] = {}  # plants with nothing to remember but since when: most of them
    others: dict[str, AlertState] = msgspec.field(default={}, name="watches")
    looked: datetime | None = None  # the time of the day's last look
    references_dry: str | None = None

    def forget(self, plants: Collection[str]) -> None:
        for plant in plants:
            self.well.pop(plant, None)
            self.others.pop(plant, None)

    def flagged(self) -> set[str]:
        """Plants that were reported thirsty, and not yet as recovered."""
        return {name for name, plant in self.others.items() if plant.told_on}

    def awaited(self) -> list[str]:
        """Plants with a verdict that would go stale if they were left out of a day."""
        others = self.others.items()
        return [*self.well, *(name for name, one in others if one.judged and not one.silence_told)]


@dataclass(frozen=True)
class Waterings:
    """What had been logged by the time of a day's verdicts, and in answer to them."""

    now: datetime  # the time of the day's last look
    recent: Callable[[Plant], Sequence[datetime]] = lambda _: ()  # oldest first
    answers: Mapping[str, datetime] = field(default_factory=dict)  # by plant
    mistake: str | None = None  # in the log, as a sentence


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
    carried: BenchAlertState,
    just_reset: Iterable[str] = (),
    waterings: Waterings | None = None,
) -> tuple[DayResult, BenchAlertState]:
    """Give every one of `plants` a state. `today` holds each plant's best look."""
    waterings = waterings or Waterings(datetime.combine(day, config.schedule.end))
    warmth = [seen.canopy_c for seen in today.values() if seen.canopy_c is not None]
    bench_c = median(warmth) if len(warmth) > 1 else None

    dry = judged.references_dry
    if not any(seen.has_thermal or seen.has_photo for seen in today.values()):
        dry = dry or carried.references_dry
    # Daily, since automations notify only of a summary that counts an alert or lists a plant.
    alerts = [_references_dry(config.rig, day, dry)] if dry else []
    problems = [*(alert.message for alert in alerts), *filter(None, [waterings.mistake])]

    states, well, others = [], dict(carried.well), dict(carried.others)
    for name in sorted(plants):
        plant, seen, verdict = plants[name], today.get(name), judged.verdicts[name]
        if verdict.stress == "none" and name in well:
            states.append(_state(plant, day, verdict, seen, bench_c, well[name]))
            continue

        if name in well:  # a watering that it was seen to be well after explains nothing
            before = AlertState(
                judged=True, since=well.pop(name), grace=Grace(spent=carried.looked)
            )
        else:
            before = others.pop(name, _NEW)
        if verdict.stress == "unknown":
            verdict = _explained(verdict, before)
        after, events = follow(
            before,
            verdict,
            waterings.now,
            config.alerts,
            measured=seen is not None and (seen.has_thermal or seen.has_photo),
            waterings=waterings.recent(plant),
        )
        since = None if verdict.stress == "unknown" else after.since
        state = _state(plant, day, verdict, seen, bench_c, since)
        state = just_watered(state, after.grace.watered)
        alerts += [plant_alert(config.rig, event, state) for event in events]
        states.append(just_watered(state, waterings.answers.get(name)))
        if since and not after.in_spell:
            well[name] = since
        elif after != _NEW:
            others[name] = after

    states += [reset_state(name, day) for name in just_reset]
    result = DayResult(states, alerts, summarise(config.rig, day, states, alerts, problems))
    return result, BenchAlertState(
        well=well, others=others, looked=waterings.now, references_dry=dry
    )


def just_watered(state: State, at: datetime | None) -> State:
    """A thirsty plant keeps its stress, and leaves the list."""
    return replace(state, needs_water=False, watered=at) if at and state.stressed else state


def reset_state(plant: str, day: date) -> State:
    return unknown_state(plant, day, "its history was reset; the next day's round starts afresh")


def unknown_state(plant: str, day: date, reason: str, next_step: str = WAIT_FOR_A_ROUND) -> State:
    return State(
        plant=plant, date=day, stress="unknown", stressed=None, reason=reason, next_step=next_step
    )


_NEW = AlertState()


def _references_dry(rig: str, day: date, why: str) -> Alert:
    name, message = f"{rig}/{day}/references_dry", f"Check the watering: {why}."
    return Alert(id=name, event="references_dry", plant=None, date=day, message=message)


def _explained(unknown: Verdict, before: AlertState) -> Verdict:
    if before.told_on and not before.good_days:
        unknown = replace(unknown, reason=f"{unknown.reason}; it needed water when last judged")
    return unknown if unknown.next_step else replace(unknown, next_step=CHECK_THE_RIG)


def _state(
    plant: Plant,
    day: date,
    verdict: Verdict,
    seen: Observation | None,
    bench_c: float | None,
    since: date | None,
) -> State:
    # Spelled out, with no helpers: a large table comes through here a million times.
    canopy_c, cover = (seen.canopy_c, seen.cover) if seen else (None, None)
    stressed = None if verdict.stress == "unknown" else verdict.stress != "none"
    indices = verdict.indices
    return State(
        plant=plant.id,
        date=day,
        stress=verdict.stress,
        stressed=stressed,
        label=verdict.label,
        confidence=None if verdict.confidence is None else round(verdict.confidence, 2),
        method=verdict.method,
        reason=verdict.reason,
        days=verdict.days,
        votes=verdict.votes,
        canopy_c=None if canopy_c is None else round(canopy_c, 2),
        cover=None if cover is None else round(cover, 5),
        above_bench_c=None if canopy_c is None or bench_c is None else round(canopy_c - bench_c, 2),
        above_reference_c=indices.above_reference_c,
        growth_vs_reference=indices.growth_vs_reference,
        cwsi=indices.cwsi,
        ig=indices.ig,
        vpd_kpa=indices.vpd_kpa,
        reference=plant.reference,
        flags=seen.flags if seen else (),
        since=since,
        next_step=verdict.next_step if stressed is None else None,
        needs_water=stressed,
    )
