"""Decides which changes of state are worth an alert."""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from msgspec import Struct
from msgspec.structs import replace

from edge.config.rig import Alerts
from edge.core.payloads import Alert, PlantEvent, State
from edge.core.verdict import LEVELS, Stress, Verdict
from edge.stress.grace import Grace, ended, first_thirsty_day, started

RECOVERY_DAYS = 2  # one good day among bad ones is not a recovery
SURE = 0.8  # the share of the models' vote from which a first mild verdict alerts at once
LONGEST_BLIND_DAYS = 2  # after more unknown days than this, a level counts as begun anew


class AlertState(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the grower has been told about one plant."""

    told: Stress = "none"  # the worst stress alerted since the last recovery
    told_on: date | None = None
    suspected: bool = False  # the last verdict was mild, by too close a vote to alert on
    good_days: int = 0
    judged: bool = False  # whether it has ever had a verdict
    silent_since: date | None = None
    silence_told: bool = False
    level: Stress = "none"  # the last verdict that was not unknown
    since: date | None = None  # that level's first day
    grace: Grace = Grace()

    @property
    def in_spell(self) -> bool:
        return self.suspected or self.told_on is not None


def follow(
    before: AlertState,
    verdict: Verdict,
    now: datetime,
    settings: Alerts,
    *,
    measured: bool = True,
    waterings: Sequence[datetime] = (),
) -> tuple[AlertState, list[PlantEvent]]:
    """Move a plant on by one day. `waterings` are its recent ones, oldest first."""
    day, stress, period = now.date(), verdict.stress, timedelta(hours=settings.watered_hours)
    grace = started(before.grace, waterings, period) if before.in_spell else before.grace
    if stress == "unknown":
        return _unknown(replace(before, grace=grace), day, settings, measured=measured)

    blind = before.silent_since and (day - before.silent_since).days > LONGEST_BLIND_DAYS
    since = before.since if before.since and stress == before.level and not blind else day
    if stress == "none" and (before.told_on is None or before.good_days + 1 >= RECOVERY_DAYS):
        return AlertState(judged=True, since=since), ["recovered"] if before.told_on else []
    if not before.in_spell:
        grace = first_thirsty_day(grace, waterings, now, period)
    elif stress != "none":
        grace = ended(grace, waterings, now, period)
    after = AlertState(
        told=before.told,
        told_on=before.told_on,
        suspected=before.told_on is None,
        good_days=before.good_days + 1 if stress == "none" else 0,
        judged=True,
        level=stress,
        since=since,
        grace=grace,
    )
    events = [] if stress == "none" else _news(before, verdict, grace, day, settings)
    if events:
        worst = max(stress, before.told, key=LEVELS.index)
        after = replace(after, told=worst, told_on=day, suspected=False)
    return after, events


def _news(
    before: AlertState, verdict: Verdict, grace: Grace, day: date, settings: Alerts
) -> list[PlantEvent]:
    """Of a thirsty plant. A watering can put off a reminder, and nothing else."""
    failed: list[PlantEvent] = ["not_recovering"] if grace.failed > before.grace.failed else []
    if before.told_on is None:
        return [] if _close_vote(verdict) and not before.suspected else ["stressed", *failed]
    if LEVELS.index(verdict.stress) > LEVELS.index(before.told):
        return ["worsened", *failed]
    due = not grace.watered and (day - before.told_on).days >= settings.remind_days
    return failed or (["reminder"] if due else [])


def _close_vote(verdict: Verdict) -> bool:
    unsure = verdict.confidence is not None and verdict.confidence < SURE
    return unsure and verdict.method == "models" and verdict.stress == "mild"


def _unknown(
    before: AlertState, day: date, settings: Alerts, *, measured: bool
) -> tuple[AlertState, list[PlantEvent]]:
    if measured and not before.judged:
        return AlertState(), []  # nothing has been lost: the rig has never had a way to judge it
    since = before.silent_since or day
    due = not before.silence_told and (day - since).days + 1 >= settings.no_data_days
    after = replace(before, silent_since=since, silence_told=before.silence_told or due)
    return after, ["no_data"] if due else []


_NEWS: dict[PlantEvent, str] = {
    "stressed": "needs water ({})",
    "worsened": "is worse ({})",
    "reminder": "still needs water ({})",
    "not_recovering": "is not recovering after its watering ({})",
    "recovered": "has recovered",
    "no_data": "cannot be judged",
}
_NOT_RECOVERING = (
    "Feel the soil before watering again: a dripper may be blocked, or the roots may be "
    "waterlogged, which looks like drought"
)


def plant_alert(rig: str, event: PlantEvent, state: State) -> Alert:
    news, advice = _NEWS[event].format(state.stress), state.next_step
    if event == "not_recovering":
        advice = _NOT_RECOVERING
    elif event == "stressed" and state.watered:
        news = f"is thirsty ({state.stress}), though watered on {state.watered:%Y-%m-%d}"
    ending = f" {advice[0].upper()}{advice[1:]}." if advice else ""
    return Alert(
        # With the level, or a later round that finds it worse on the same day would be dropped.
        id=f"{rig}/{state.date}/{event}/{state.stress}/{state.plant}",
        event=event,
        plant=state.plant,
        date=state.date,
        stress=state.stress,
        message=f"{state.plant} {news}: {state.reason}.{ending}",
    )
