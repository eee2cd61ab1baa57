"""Sentences that the page and the map share."""

from collections.abc import Sequence
from datetime import date

from edge.core.payloads import State
from edge.core.words import counted


def headline(states: Sequence[State]) -> str:
    """A plant that could not be judged is never counted as fine."""
    total = len(states)
    thirsty = sum(bool(state.needs_water) for state in states)
    fine = sum(state.stressed is False for state in states)
    if thirsty:
        return f"{thirsty} of {counted(total, 'plant')} need{'s' * (thirsty == 1)} water"
    if waiting := sum(bool(state.stressed) for state in states):
        return f"{waiting} of {counted(total, 'plant')} watered, waiting"
    if not fine:
        return "No plant could be judged" if total else "No plant has been seen yet"
    if fine < total:
        return f"{fine} fine, {total - fine} not judged"
    return f"All {total} plants are fine" if total > 1 else "The plant is fine"


def short_date(day: date) -> str:
    return f"{day.day} {day:%b}"


def long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def tile_name(name: str, letters: int) -> str:
    """Cameras and people number their plants at the end, so that is the part to keep."""
    return name if len(name) <= letters else ".." + name[2 - letters :]
