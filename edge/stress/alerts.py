"""Decides which changes of state are worth an alert."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from edge.config import Alerts
from edge.payloads import Alert, PlantEvent, State
from edge.verdict import LEVELS, Stress

RECOVERY_DAYS = 2  # one good day among bad ones is not a recovery
SURE = 0.8  # the share of the vote from which a first mild verdict alerts at once


class Watch(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the grower has been told about one plant."""

    told: Stress = "none"  # the worst stress alerted since the last recovery
    told_on: date | None = None
    suspected: bool = False  # the last verdict was mild, by too close a vote to alert on
    good_days: int = 0
    judged: bool = False  # whether it has ever had a verdict
    silent_since: date | None = None
    silence_told: bool = False


def follow(watch: Watch, state: State, rig: str, settings: Alerts) -> tuple[Watch, Alert | None]:
    """Move a plant's watch on by one day."""
    if state.stress == "unknown":
        watch, event = _unknown(watch, state, settings)
    else:
        watch = replace(watch, judged=True, silent_since=None, silence_told=False)
        watch, event = _known(watch, state, settings)
    if event is None:
        return watch, None
    return watch, Alert(
        # With the level, or a later round that finds it worse on the same day would be dropped.
        id=f"{rig}/{state.date}/{event}/{state.stress}/{state.plant}",
        event=event,
        plant=state.plant,
        date=state.date,
        stress=state.stress,
        message=f"{state.plant} {_NEWS[event].format(state.stress)}: {state.reason}.",
    )


_NEWS: dict[PlantEvent, str] = {
    "stressed": "needs water ({})",
    "worsened": "is worse ({})",
    "reminder": "still needs water ({})",
    "recovered": "has recovered",
    "no_data": "cannot be judged",
}


def _known(watch: Watch, state: State, settings: Alerts) -> tuple[Watch, PlantEvent | None]:
    wavering = state.stress == "mild" and (state.confidence or 1) < SURE
    if watch.told_on is None and (state.stress == "none" or (wavering and not watch.suspected)):
        return replace(watch, suspected=wavering), None
    if state.stress == "none":
        if watch.good_days + 1 < RECOVERY_DAYS:
            return replace(watch, good_days=watch.good_days + 1), None
        return Watch(judged=True), "recovered"
    watch = replace(watch, good_days=0, suspected=False)
    if watch.told_on is None:
        return replace(watch, told=state.stress, told_on=state.date), "stressed"
    if LEVELS.index(state.stress) > LEVELS.index(watch.told):
        return replace(watch, told=state.stress, told_on=state.date), "worsened"
    if (state.date - watch.told_on).days >= settings.remind_days:
        return replace(watch, told_on=state.date), "reminder"
    return watch, None


def _unknown(watch: Watch, state: State, settings: Alerts) -> tuple[Watch, PlantEvent | None]:
    if state.measured and not watch.judged:
        return Watch(), None  # nothing has been lost: the rig has never had a way to judge it
    since = watch.silent_since or state.date
    due = not watch.silence_told and (state.date - since).days + 1 >= settings.no_data_days
    watch = replace(watch, silent_since=since, silence_told=watch.silence_told or due)
    return watch, "no_data" if due else None
