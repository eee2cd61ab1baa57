"""The bench as a table for a terminal: 80 columns, thirstiest first, plain when piped."""

import sqlite3
from collections.abc import Sequence
from datetime import date, timedelta

import click

from edge.cli.text import harmless, say
from edge.payloads import State
from edge.store import history
from edge.stress.summary import worst_first
from edge.verdict import Stress
from edge.words import counted

STRIP_DAYS = 10
NAME_WIDTH = 20

_MARKS: dict[Stress, str] = {
    "none": ".",
    "mild": "1",
    "moderate": "2",
    "severe": "3",
    "unknown": "?",
}
_COLOURS: dict[Stress, str] = {
    "none": "green",
    "mild": "yellow",
    "moderate": "bright_red",
    "severe": "red",
    "unknown": "cyan",
}
_FLAG_WORDS = {
    "touching": "touching a neighbour, so measured less surely",
    "cut_off": "partly outside the thermal frame",
}


def print_bench(db: sqlite3.Connection) -> None:
    states = worst_first(history.latest_states(db))
    if not states:
        return
    last = max(state.date for state in states)
    days = history.judged_days(db)
    span = f"{days[0]} to {last}" if len(days) > 1 else str(last)
    click.secho(
        f"{counted(len(states), 'plant')}, {counted(len(days), 'day')}: {span}\n", bold=True
    )

    width = min(NAME_WIDTH, max(6, *(len(state.plant) + state.reference for state in states)))
    heading = f"{'Plant':{width}} Stress   By        Vote Leaf °C vs bench  Cover Last days"
    click.secho(heading, bold=True)
    for state in states:
        click.echo(_row(state, width, _strip(db, state, days[0])))
    key = "Days, newest last: . none  1 mild  2 moderate  3 severe  ? unknown"
    say(key + ("  * reference" if any(s.reference for s in states) else ""))

    reasons: dict[str, list[str]] = {}
    for state in states:
        if state.stress != "none":
            reasons.setdefault(state.reason, []).append(state.plant)
        for flag in set(state.flags) & _FLAG_WORDS.keys():
            reasons.setdefault(_FLAG_WORDS[flag], []).append(state.plant)
    if reasons:
        click.secho("\nWhy", bold=True)
    for reason, names in reasons.items():
        who = "All" if len(names) == len(states) > 3 else ", ".join(names)
        say(f"{who}: {reason}", indent="  ")

    thirsty = sum(bool(state.stressed) for state in states)
    unknown = sum(state.stressed is None for state in states)
    fine = len(states) - thirsty - unknown
    click.secho(f"\nNeed water: {thirsty}. Fine: {fine}. Unknown: {unknown}.", bold=True)


def _row(state: State, width: int, strip: str) -> str:
    name = harmless(state.plant) + "*" * state.reference
    if len(name) > width:  # cameras number their files at the end
        name = f"{name[: width - 12]}..{name[-10:]}"
    cells: Sequence[str] = (
        f"{name:{width}}",
        click.style(f"{state.stress:8}", fg=_COLOURS[state.stress], bold=bool(state.stressed)),
        f"{state.method or '-':9}",
        _number(state.confidence, ".0%", 4),
        _number(state.canopy_c, ".1f", 7),
        _number(state.above_bench_c, "+.1f", 8),
        _number(state.cover, ".1%", 6),
        strip,
    )
    return " ".join(cells)


def _strip(db: sqlite3.Connection, state: State, first: date) -> str:
    since = max(first, state.date - timedelta(STRIP_DAYS - 1))
    marks = {day.date: _MARKS[day.stress] for day in history.plant_days(db, state.plant, since)}
    return "".join(
        marks.get(since + timedelta(n), " ") for n in range((state.date - since).days + 1)
    )


def _number(value: float | None, form: str, width: int) -> str:
    return ("-" if value is None else format(value, form)).rjust(width)
