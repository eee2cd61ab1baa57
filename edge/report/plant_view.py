"""What the page says of one plant."""

import sqlite3
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.payloads import State
from edge.core.verdict import Stress
from edge.recordings.events import Event, Events
from edge.report import charts, pictures
from edge.report.charts import Chart, Days, Series
from edge.report.means import day_means
from edge.report.thumbnails import ThermalCrop, unpack_thermal
from edge.store import history

# Pictures are most of the page, so on a large bench the most urgent plants get the most.
PLANTS_IN_FULL, PLANTS_WITH_PICTURES = 125, 500
CHART_DAYS, BRIEF_CHART_DAYS = 200, 21
STRIP_PICTURES, STRIP_RECENT = 18, 7
EVENTS_LISTED = 8

_SIZES = ("area", "height", "width")
_FROM_TABLES = ("canopy_minus_air_c", *_SIZES, "solidity", "hue")


@dataclass(frozen=True)
class PlantView:
    state: State
    seen: Observation | None
    looks: int  # on the state's day
    means: dict[str, float]  # of those looks, for what only a table gives
    photo: str | None
    thermal: str | None
    thermal_in_degrees: bool
    strip: list[tuple[State, str | None]]
    days: Days
    charts: list[Chart]
    band: dict[Stress, str]
    waterings: str
    events: list[tuple[date, Event]]  # newest first


class PlantViews:
    """Makes one view at a time, so that memory does not grow with the bench."""

    def __init__(
        self,
        db: sqlite3.Connection,
        plants: dict[str, Plant],
        states: Sequence[State],  # the most urgent first
        events: Events,
    ) -> None:
        self._db, self._plants, self._events = db, plants, events
        self._rank = {state.plant: rank for rank, state in enumerate(states)}
        self._reference_covers = self._median_covers([s for s in states if s.reference])
        self._references = [state for state in states if state.reference]
        self._reference_sizes: dict[tuple[str, str], Series] = {}
        self._commanded = history.waterings(db)
        self.scale = pictures.shared_scale(filter(None, map(self._thermal, states)))

    def small_picture(self, state: State) -> str | None:
        if self._rank[state.plant] >= PLANTS_IN_FULL:
            return None
        if photo := self._thumbnails(state)[0]:
            return pictures.photo_picture(photo, small=True)
        crop = self._thermal(state)
        return pictures.thermal_picture(crop, self.scale, small=True) if crop else None

    def view(self, state: State) -> PlantView:
        plant, in_full = self._plants[state.plant], self._rank[state.plant] < PLANTS_IN_FULL
        since = state.date - timedelta((CHART_DAYS if in_full else BRIEF_CHART_DAYS) - 1)
        states = history.plant_days(self._db, plant.id, since)
        days = Days(states[0].date, states[-1].date)
        logged = {day: event for day in self._events.days if (event := self._events.on(plant, day))}
        charted = {day: event for day, event in logged.items() if days.first <= day <= days.last}
        photo, crop = self._thumbnails(state)[0], self._thermal(state)
        shown = (
            _sampled([day for day in states if day.measured]) if in_full and len(states) > 1 else []
        )
        strip = [(day, self.small_picture(day)) for day in shown]
        looks = history.plant_looks(self._db, plant.id, (day.date for day in states))
        today = [seen for seen in looks if seen.day == state.date]
        growth = self._growth(days, states, plant) or self._size(days, looks, plant)
        found = _warmth(days, states, looks), growth, _weight(days, charted)
        watered = {day for day, event in charted.items() if event.water_ml} | {
            day
            for day, plants in self._commanded.items()
            if plant.id in plants and days.first <= day <= days.last
        }
        return PlantView(
            state=state,
            seen=history.observation(self._db, plant.id, state.date),
            looks=len(today),
            means={name: mean for name in _FROM_TABLES for mean in day_means(today, name).values()},
            photo=pictures.photo_picture(photo, not in_full) if photo else None,
            thermal=pictures.thermal_picture(crop, self.scale, not in_full) if crop else None,
            thermal_in_degrees=bool(crop and crop.thermal.celsius),
            strip=strip if any(picture for _, picture in strip) else [],
            days=days,
            charts=list(filter(None, found)) if len(states) > 1 else [],
            band=charts.verdict_band(days, ((day.date, day.stress) for day in states)),
            waterings=charts.day_marks(days, sorted(watered)),
            events=list(logged.items())[: -1 - (EVENTS_LISTED if in_full else 2) : -1],
        )

    def _thumbnails(self, state: State) -> tuple[bytes | None, bytes | None]:
        if self._rank[state.plant] >= PLANTS_WITH_PICTURES:
            return None, None
        return history.pictures(self._db, state.plant, state.date)

    def _thermal(self, state: State) -> ThermalCrop | None:
        packed = self._thumbnails(state)[1]
        return unpack_thermal(packed) if packed else None

    def _median_covers(self, references: Sequence[State]) -> dict[tuple[str, date], float]:
        covers: defaultdict[tuple[str, date], list[float]] = defaultdict(list)
        for reference in references:
            group = self._plants[reference.plant].group
            since = reference.date - timedelta(CHART_DAYS)
            for state in history.plant_days(self._db, reference.plant, since):
                if state.cover is not None:
                    covers[group, state.date].append(100 * state.cover)
        return {key: statistics.median(values) for key, values in covers.items()}

    def _growth(self, days: Days, states: Sequence[State], plant: Plant) -> Chart | None:
        own = {day: 100 * cover for day, cover in _series(states, "cover").items()}
        usual = {day: self._reference_covers.get((plant.group, day)) for day in own}
        guide = {day: cover for day, cover in usual.items() if cover is not None}
        return charts.line_chart("Growth: leaf cover, %", days, own, guide, "references", (0,))

    def _size(self, days: Days, looks: Sequence[Observation], plant: Plant) -> Chart | None:
        for size in _SIZES:
            if own := day_means(looks, size):
                usual = self._median_sizes(plant.group, size)
                guide = {day: usual[day] for day in own if day in usual}
                return charts.line_chart(f"Growth: {size}", days, own, guide, "references", (0,))
        return None

    def _median_sizes(self, group: str, size: str) -> Series:
        if (group, size) not in self._reference_sizes:
            sizes: defaultdict[date, list[float]] = defaultdict(list)
            for state in self._references:
                if self._plants[state.plant].group == group:
                    days = (state.date - timedelta(back) for back in range(CHART_DAYS))
                    looks = history.plant_looks(self._db, state.plant, days)
                    for day, mean in day_means(looks, size).items():
                        sizes[day].append(mean)
            medians = {day: statistics.median(values) for day, values in sizes.items()}
            self._reference_sizes[group, size] = medians
        return self._reference_sizes[group, size]


def _series(states: Sequence[State], field: str) -> Series:
    return {s.date: value for s in states if (value := getattr(s, field)) is not None}


def _warmth(days: Days, states: Sequence[State], looks: Sequence[Observation]) -> Chart | None:
    """Against the best baseline there is, as weather moves a temperature more than thirst."""
    level = {days.first: 0.0, days.last: 0.0}
    for field, title, zero, at_least in (
        ("above_reference_c", "Warmer than the references, °C", "references", (-1, 3)),
        ("cwsi", "Water stress index: 0 wet, 1 dry", "", (0, 1)),
        ("above_bench_c", "Warmer than the bench, °C", "bench", (-2, 2)),
        ("canopy_c", "Leaf temperature, °C", "", ()),
    ):
        if series := _series(states, field):
            return charts.line_chart(title, days, series, level if zero else {}, zero, at_least)
    above_air = day_means(looks, "canopy_minus_air_c")
    return charts.line_chart("Warmer than the air, °C", days, above_air, level, "air", (-2, 2))


def _weight(days: Days, events: dict[date, Event]) -> Chart | None:
    weights = {day: event.weight_g for day, event in events.items() if event.weight_g is not None}
    return charts.line_chart("Pot weight, g", days, weights, {}, "")


def _sampled(states: list[State]) -> list[State]:
    """The last week in full, and the time before it evenly."""
    if len(states) <= STRIP_PICTURES:
        return states
    earlier, slots = states[:-STRIP_RECENT], STRIP_PICTURES - STRIP_RECENT
    return [earlier[n * len(earlier) // slots] for n in range(slots)] + states[-STRIP_RECENT:]
