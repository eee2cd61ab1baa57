"""The bench as a table for a terminal: 80 columns, thirstiest first, plain when piped."""

import sqlite3
from collections.abc import Callable, Sequence
from datetime import date, timedelta

import click

from edge.cli.text import print_wrapped, printable_text
from edge.core.payloads import State
from edge.core.verdict import Stress
from edge.core.words import counted
from edge.report.means import day_means, short_number
from edge.store import history
from edge.stress.summary import worst_first

STRIP_DAYS = 10
NAME_WIDTH = 20

_SIZES = ("area", "height", "width")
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

    summary = history.summary_on(db, last)
    for problem in summary.problems if summary else ():
        print_wrapped(problem)
        click.echo()

    width = min(NAME_WIDTH, max(6, *(len(state.plant) + state.reference for state in states)))
    columns = _columns(db, states)
    heading = f"{'Plant':{width}} Stress   By        Sure"
    click.secho(" ".join((heading, *columns, "Last days")), bold=True)
    for index, state in enumerate(states):
        figures = [cells[index].rjust(len(name)) for name, cells in columns.items()]
        click.echo(" ".join((_verdict(state, width), *figures, _strip(db, state, days[0]))))
    key = "Days, newest last: . none  1 mild  2 moderate  3 severe  ? unknown"
    print_wrapped(key + ("  * reference" if any(s.reference for s in states) else ""))

    reasons: dict[str, list[str]] = {}
    for state in states:
        if state.stress != "none":
            reasons.setdefault(_why(state), []).append(state.plant)
        for flag in set(state.flags) & _FLAG_WORDS.keys():
            reasons.setdefault(_FLAG_WORDS[flag], []).append(state.plant)
    if reasons:
        click.secho("\nWhy", bold=True)
    for reason, names in reasons.items():
        who = "All" if len(names) == len(states) > 3 else ", ".join(names)
        print_wrapped(f"{who}: {reason}", indent="  ")

    thirsty = sum(bool(state.needs_water) for state in states)
    waiting = sum(bool(state.stressed) for state in states) - thirsty
    unknown = sum(state.stressed is None for state in states)
    fine = len(states) - thirsty - waiting - unknown
    watered = f" Watered, waiting: {waiting}." if waiting else ""
    click.secho(f"\nNeed water: {thirsty}.{watered} Fine: {fine}. Unknown: {unknown}.", bold=True)


def _why(state: State) -> str:
    since = f" (since {state.since})" if state.since and state.since < state.date else ""
    waiting = "; watered, waiting" if state.stressed and not state.needs_water else ""
    step = f". Next: {state.next_step}" if state.next_step else ""
    return f"{state.reason}{since}{waiting}{step}"


def _columns(db: sqlite3.Connection, states: Sequence[State]) -> dict[str, list[str]]:
    """Warmth, warmth against others, and size: of each, the first kind that has a figure."""
    looks = [history.plant_looks(db, state.plant, [state.date]) for state in states]

    def of_states(field: str, form: str) -> list[str]:
        return [_number(getattr(state, field), form) for state in states]

    def of_looks(field: str, show: Callable[[float], str]) -> list[str]:
        means = (day_means(own, field).values() for own in looks)
        return ["".join(map(show, mean)) or "-" for mean in means]

    choices = (
        {
            "Leaf °C": of_states("canopy_c", ".1f"),
            " vs air": of_looks("canopy_minus_air_c", "{:+z.1f}".format),
        },
        {
            "vs bench": of_states("above_bench_c", "+z.1f"),
            " vs refs": of_states("above_reference_c", "+z.1f"),
        },
        {" Cover": of_states("cover", ".1%")}
        | {f"{size.title():>6}": of_looks(size, short_number) for size in _SIZES},
    )
    filled = ([item for item in kinds.items() if set(item[1]) != {"-"}] for kinds in choices)
    return dict(kinds[0] for kinds in filled if kinds)


def _verdict(state: State, width: int) -> str:
    name = printable_text(state.plant) + "*" * state.reference
    if len(name) > width:  # cameras number their files at the end
        name = f"{name[: width - 12]}..{name[-10:]}"
    cells: Sequence[str] = (
        f"{name:{width}}",
        click.style(f"{state.stress:8}", fg=_COLOURS[state.stress], bold=bool(state.stressed)),
        f"{state.method or '-':9}",
        _number(state.confidence, ".0%").rjust(4),
    )
    return " ".join(cells)


def _strip(db: sqlite3.Connection, state: State, first: date) -> str:
    since = max(first, state.date - timedelta(STRIP_DAYS - 1))
    marks = {day.date: _MARKS[day.stress] for day in history.plant_days(db, state.plant, since)}
    return "".join(
        marks.get(since + timedelta(n), " ") for n in range((state.date - since).days + 1)
    )


def _number(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)
