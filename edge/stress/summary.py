"""A whole round in one message, so that a dead pump is one notification."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from edge.core.payloads import Alert, PlantEvent, State, Summary
from edge.core.verdict import LEVELS, Stress
from edge.core.words import some

URGENCY: tuple[Stress, ...] = (*LEVELS[:0:-1], "unknown", "none")


def worst_first(states: Iterable[State]) -> list[State]:
    return sorted(states, key=lambda state: (URGENCY.index(state.stress), state.plant))


def summarise(
    rig: str,
    day: date,
    states: Sequence[State],
    alerts: Sequence[Alert],
    problems: Sequence[str] = (),
) -> Summary:
    """The message begins with the bench's own alerts, and ends with its other `problems`."""
    counts = Counter([state.stress for state in states])
    stressed = worst_first([state for state in states if state.stressed])
    thirsty = [state.plant for state in stressed if state.needs_water]
    sentences = [alert.message for alert in alerts if alert.plant is None]
    if thirsty:
        verb = "needs" if len(thirsty) == 1 else "need"
        sentences.append(f"{len(thirsty)} of {len(states)} plants {verb} water: {some(thirsty)}.")
    if watered := [state.plant for state in stressed if not state.needs_water]:
        sentences.append(f"Thirsty, but just watered: {some(watered)}.")
    if failing := _plants_with("not_recovering", alerts):
        sentences.append(
            f"Not recovering, so check for a blocked dripper or waterlogged roots: {some(failing)}."
        )
    if recovered := _plants_with("recovered", alerts):
        sentences.append(f"Recovered: {some(recovered)}.")
    if counts["unknown"]:
        sentences.append(f"{counts['unknown']} of {len(states)} could not be judged.")
    if counts["none"] and not stressed:
        sentences.append(f"{counts['none']} of {len(states)} show no stress.")
    sentences += [problem for problem in problems if problem not in sentences]
    message = " ".join(sentences) or "No plant was seen."
    return Summary(
        # A later round on the same day is news only if it says something else.
        id=f"{rig}/{day}/summary/{zlib.crc32(repr((message, thirsty)).encode()):08x}",
        date=day,
        plants=len(states),
        counts={stress: counts[stress] for stress in (*LEVELS, "unknown")},
        needs_water=thirsty,
        alerts=len(alerts),
        message=message,
        problems=list(problems),
    )


def summarise_again(
    rig: str, old: Summary, states: Sequence[State], stored: Sequence[Alert]
) -> Summary:
    """For states that have changed since. Of the day's `stored` alerts, some may be outdated."""
    stress = {state.plant: state.stress for state in states}
    standing = [
        alert
        for alert in stored
        if (
            alert.stress == stress.get(alert.plant) if alert.plant else alert.message in old.message
        )
    ]
    return replace(summarise(rig, old.date, states, standing, old.problems), alerts=old.alerts)


def _plants_with(event: PlantEvent, alerts: Iterable[Alert]) -> list[str]:
    return [str(alert.plant) for alert in alerts if alert.event == event]
