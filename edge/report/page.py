"""The report: one HTML file that needs no network, and no script to be read."""

import base64
import hashlib
import sqlite3
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.core.payloads import Health, State
from edge.core.words import counted, some
from edge.recordings.events import Events
from edge.recordings.files import replacing
from edge.report import charts, layout, pictures, words
from edge.report.means import short_number
from edge.report.palette import LOOKS
from edge.report.plant_view import CHART_DAYS, PLANTS_IN_FULL, PlantViews
from edge.store import history, key_value
from edge.stress.summary import URGENCY

MAX_CAUSES, FILES_PER_CAUSE = 50, 200


@dataclass
class Cause:
    """A reason why files were not used."""

    count: int = 0
    files: list[str] = field(default_factory=list)


def write_report(db: sqlite3.Connection, rig: str, path: Path, events_file: Path | None) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edge.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        anchor=lambda name: "plant-" + quote(name, safe=""),
        counted=counted,
        long_date=words.long_date,
        short_number=short_number,
        short_date=words.short_date,
        tile_name=words.tile_name,
    )
    environment.globals.update(LOOKS=LOOKS, geometry=charts)
    script = environment.get_template("age.js").render()
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    pieces = environment.get_template("page.html").generate(
        rig=rig, script=script, script_digest=digest, **_contents(db, events_file)
    )
    with replacing(path) as stream:
        stream.writelines(piece.encode() for piece in pieces)


def _contents(db: sqlite3.Connection, events_file: Path | None) -> dict[str, Any]:
    plants, states = history.plants(db), sorted(history.latest_states(db), key=_urgency)
    day = max((state.date for state in states), default=None)
    health = key_value.HEALTH.get(db)
    events, warnings = _events(events_file, plants)
    unknown: dict[tuple[str, str | None], list[str]] = {}
    for state in states:
        if state.stressed is None:
            unknown.setdefault((state.reason, state.next_step), []).append(state.plant)
    return {
        "day": day,
        # A replay is about the past, so it is only as old as the page.
        "fresh_on": day if health and day else date.today(),
        "headline": words.headline(states),
        "states": states,
        "by_name": {state.plant: state for state in states},
        "counts": Counter(state.stress for state in states),
        "thirsty": [state for state in states if state.needs_water],
        "waiting": [state for state in states if state.stressed and not state.needs_water],
        "unknown": unknown,
        "names": layout.in_name_order(plants),
        "cells": layout.places(list(plants.values())),
        "trend": _trend(db, day) if day else None,
        "health": health,
        "warnings": [*_faults(db, day, health), *warnings],
        "causes": _causes(history.skipped(db)),
        "views": PlantViews(db, plants, states, events),
        "plants_in_full": PLANTS_IN_FULL,
        "scale_colours": pictures.scale_colours(),
    }


def _faults(db: sqlite3.Connection, day: date | None, health: Health | None) -> list[str]:
    """Each once, though the health, the summary and an alert may all report it."""
    summary = history.summary_on(db, day) if day else None
    faults = [*(health.problems if health else ()), *(summary.problems if summary else ())]
    for alert in history.alerts_between(db, day, day) if day else ():
        if alert.event == "references_dry":
            # An alert stays on record when a later round of its day has cleared the fault.
            holds = bool(summary and not summary.problems and alert.message in summary.message)
        else:
            holds = alert.plant is None and not health  # a daemon's health lists those that hold
        if holds:
            faults.append(alert.message)
    return list({fault.rstrip(".").casefold(): fault for fault in faults}.values())


def _urgency(state: State) -> tuple[int, float, str]:
    """Among thirsty plants at one level, the warmest comes first."""
    warmth = state.above_reference_c or state.cwsi or state.above_bench_c or 0
    return URGENCY.index(state.stress), -warmth if state.stressed else 0, state.plant


def _events(path: Path | None, plants: dict[str, Plant]) -> tuple[Events, list[str]]:
    """A mistake in the grower's log must not cost them the day's report."""
    try:
        events = Events(path)
    except InputError as error:
        return Events(None), [f"Events are left out: {error}"]
    if unknown := events.unknown_names(plants):
        return events, [f"The events name plants that are not here: {some(unknown)}"]
    return events, []


def _trend(db: sqlite3.Connection, last: date) -> dict[str, Any] | None:
    recent = (day for day in history.judged_days(db) if day > last - timedelta(CHART_DAYS))
    counts = {day: summary.counts for day in recent if (summary := history.summary_on(db, day))}
    if len(counts) < 2:
        return None
    days = charts.Days(min(counts), max(counts))
    most = max(sum(of_day.values()) for of_day in counts.values())
    return {"days": days, "most": most, "paths": charts.stacked_counts(days, counts, LOOKS)}


def _causes(skipped: Iterable[tuple[str, str]]) -> dict[str, Cause]:
    causes: dict[str, Cause] = {}
    for file, reason in skipped:
        if reason not in causes and len(causes) >= MAX_CAUSES:
            file, reason = f"{file}: {reason}", "other causes"
        cause = causes.setdefault(reason, Cause())
        cause.count += 1
        if cause.count <= FILES_PER_CAUSE:
            cause.files.append(file)
    return causes
