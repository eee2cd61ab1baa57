"""Simulated benches that go through the real pipeline, for the tests and the benchmarks."""

from datetime import timedelta
from unittest import mock

import numpy as np
from msgspec.structs import replace

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.verdict import LEVELS
from edge.pipeline.pipeline import Pipeline
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations, passes
from edge.store import evidence
from edge.store.database import connect

FLAGGED = set(LEVELS[1:])
SIX = ("A01", "A02", "A03", "A04", "A05", "A06")
NO_THERMAL = dict.fromkeys(("canopy_c", "surroundings_c", "floor_c", "wet_c", "dry_c", "cwsi"))
NO_FLOOR = {"surroundings_c": None, "floor_c": None}
ALWAYS = range(999)


def short(*plants, water=0.4, days=range(5, 999)):
    """These plants, or those whose id starts so, get less water on these days."""
    return lambda plant, day: water if day in days and plant.startswith(plants) else 1.0


def warmer(seen, celsius, fields=("canopy_c",)):
    return {field: getattr(seen, field) + celsius for field in fields}


class Run:
    """`rig` is once (one pass), gantry or fixed. `edit` gives the fields to change in a look.

    `vote` stands in for a bundle, and `after` acts on the pipeline when a day has been judged.
    """

    def __init__(
        self,
        references=SIX,
        *,
        rig="once",
        edit=lambda seen, day: None,
        skip=(),
        group=lambda _: "",
        vote=None,
        after=lambda pipeline, day: None,
        **design,
    ):
        design = Design(**{"plants": 24, "days": 14, "seed": 1, "watering": short(), **design})
        self.bench = bench = Bench(design)
        plants = tuple(Plant(id=p, reference=p in references, group=group(p)) for p in bench.ids)
        self.pipeline = pipeline = Pipeline(Config(rig="r", plants=plants), connect(None))
        if vote:
            pipeline.bundle = mock.Mock()
            pipeline._votes = lambda _, day, today, __: {name: vote(name) for name in today}
        self.days = {}
        for day in (day for day in range(design.days) if day not in skip):
            if rig == "once":
                looks = observations(bench, day).values()
            else:
                looks = passes(bench, day, 4, fixed=rig == "fixed")
            looks = [replace(seen, **(edit(seen, day) or {})) for seen in looks]
            evidence.keep_looks(pipeline.db, [(seen, seen.merit()[0]) for seen in looks])
            self.days[day] = pipeline.judge(design.start + timedelta(day))
            after(pipeline, day)

    def state(self, plant, day):
        return self.days[day].states[self.bench.index[plant]]

    def of(self, plant):
        return [self.state(plant, day).stress for day in self.days]

    def on(self, day):
        return {state.stress for state in self.days[day].states}

    def events(self, event):
        """As plants and days."""
        alerts = ((alert, day) for day, result in self.days.items() for alert in result.alerts)
        return [(alert.plant, day) for alert, day in alerts if alert.event == event]

    @property
    def flagged(self):
        return {plant for plant in self.bench.ids if FLAGGED & set(self.of(plant))}

    @property
    def warned(self):
        return [day for _, day in self.events("references_dry")]

    def deficit(self, plant, day):
        return self.bench.physiology.deficit[day, self.bench.index[plant]]

    def is_thirsty(self, plant, day):
        """From the second morning on 60 % water or less; the first shows only half of it."""
        return day > 0 and self.deficit(plant, day) > 0.29 and self.deficit(plant, day - 1) > 0.15

    def table(self):
        """Each plant's stress, with a row for each day."""
        return np.array([[state.stress for state in day.states] for day in self.days.values()])
