"""A whole round in one message, so that a dead pump is one notification."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date

from edge.payloads import Alert, State, Summary
from edge.verdict import LEVELS, Stress
from edge.words import some

URGENCY: tuple[Stress, ...] = (*LEVELS[:0:-1], "unknown", "none")


def worst_first(states: Iterable[State]) -> list[State]:
    return sorted(states, key=lambda state: (URGENCY.index(state.stress), state.plant))


def summarise(rig: str, day: date, states: Sequence[State], alerts: Sequence[Alert]) -> Summary:
    counts = Counter(state.stress for state in states)
    thirsty = [state.plant for state in worst_first(states) if state.stressed]
    sentences = [alert.message for alert in alerts if alert.plant is None]
    if thirsty:
        verb = "needs" if len(thirsty) == 1 else "need"
        sentences.append(f"{len(thirsty)} of {len(states)} plants {verb} water: {some(thirsty)}.")
    if recovered := [str(alert.plant) for alert in alerts if alert.event == "recovered"]:
        sentences.append(f"Recovered: {some(recovered)}.")
    if counts["unknown"]:
        sentences.append(f"{counts['unknown']} of {len(states)} could not be judged.")
    if counts["none"] and not thirsty:
        sentences.append(f"{counts['none']} of {len(states)} show no stress.")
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
    )
