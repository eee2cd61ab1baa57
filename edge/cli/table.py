"""The bench as a table for a terminal: 80 columns, thirstiest first, plain when piped."""

import sqlite3
import textwrap
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

import click

from edge.payloads import State
from edge.store import history
from edge.stress.summary import worst_first
from edge.verdict import Stress

WIDTH = 80
STRIP_DAYS = 10
NAME_WIDTH = 20
FILES_PER_REASON = 20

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


def print_bench(db: sqlite3.Connection) -> None:
    states = worst_first(history.latest_states(db))
    if not states:
        return
    last = max(state.date for state in states)
    days = history.judged_days(db)
    span = f"{days[0]} to {last}" if len(days) > 1 else str(last)
    click.secho(f"{_count(len(states), 'plant')}, {_count(len(days), 'day')}: {span}\n", bold=True)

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


_FLAG_WORDS = {
    "touching": "touching a neighbour, so measured less surely",
    "cut_off": "partly outside the thermal frame",
}


def print_skipped(skipped: Iterable[tuple[str, str]], *, every_file: bool, err: bool) -> None:
    files: dict[str, list[str]] = {}
    for file, reason in skipped:
        files.setdefault(reason, []).append(file)
    if files:
        click.secho(
            f"Not used: {_count(sum(map(len, files.values())), 'file')}", bold=True, err=err
        )
    for reason, names in files.items():
        say(f"{reason}:", indent="  ", err=err)
        shown = names if every_file else names[:FILES_PER_REASON]
        for name in shown:
            click.echo(f"    {_printable(name)}", err=err)
        if len(shown) < len(names):
            click.echo(f"    and {len(names) - len(shown)} more (--verbose lists them)", err=err)
    if files:
        click.echo(err=err)


def say(text: str, indent: str = "", *, err: bool = False) -> None:
    wrapped = textwrap.fill(
        _printable(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_on_hyphens=False,
    )
    click.echo(wrapped, err=err)


def _row(state: State, width: int, strip: str) -> str:
    name = _printable(state.plant) + "*" * state.reference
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
    marks = {day.date: _MARKS[day.stress] for day, _ in history.plant_days(db, state.plant, since)}
    return "".join(
        marks.get(since + timedelta(n), " ") for n in range((state.date - since).days + 1)
    )


def _number(value: float | None, form: str, width: int) -> str:
    return ("-" if value is None else format(value, form)).rjust(width)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def _printable(text: str) -> str:
    """A file name must not be able to drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
