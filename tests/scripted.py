"""A rig whose verdicts are given, one mark for each plant and day, in place of the estimator's."""

from datetime import date, datetime, timedelta
from unittest import mock

from edge.config.rig import Alerts, Config
from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.verdict import BenchVerdicts, Verdict
from edge.pipeline.pipeline import Pipeline
from edge.store import evidence, history
from edge.store.database import connect
from edge.store.state_folder import StateFolder

START = date(2026, 9, 1)
PLANTS = (Plant(id="A", group="basil"), Plant(id="B", group="basil"), Plant(id="C"))
MARKS = {
    ".": Verdict(stress="none", reason="because"),
    "1": Verdict(stress="mild", reason="because"),
    "2": Verdict(stress="moderate", reason="because"),
    "3": Verdict(stress="severe", reason="because"),
    "~": Verdict(stress="mild", reason="a close vote", method="models", confidence=0.55),
    "e": Verdict(stress="mild", reason="an estimate", method="reference", confidence=0.55),
    "?": Verdict(stress="unknown", reason="not seen"),
    "m": Verdict(stress="unknown", reason="because", next_step="wipe the lens"),  # but measured
}


def bench_verdicts(marks, dry=None):
    return BenchVerdicts({name: MARKS[mark] for name, mark in marks.items()}, dry)


def judge_as(pipeline, day, marks, dry=None):
    with mock.patch("edge.pipeline.pipeline.verdicts_on", return_value=bench_verdicts(marks, dry)):
        return pipeline.judge(day)


def at(day, hour):
    return datetime.combine(START, datetime.min.time()) + timedelta(day, hours=hour)


class ScriptedRig:
    def __init__(self, folder, *, hours=48, dry_run=False, mqtt=None):
        self.config = Config(
            rig="r",
            state_dir=str(folder),
            plants=PLANTS,
            alerts=Alerts(watered_hours=hours),
            mqtt=mqtt,
        )
        self.state = StateFolder(self.config)
        self.db = connect(None) if dry_run else self.state.connect()
        self.pipeline = Pipeline(self.config, self.db, events=self.state.events)

    def log(self, *rows, header="date,plant,water_ml"):
        self.state.archive.mkdir(parents=True, exist_ok=True)
        self.state.events.write_text("\n".join([header, *rows, ""]))

    def judge(self, day, marks, hour=10, dry=None):
        """One mark serves every plant."""
        marks = dict(zip("ABC", marks * 3, strict=False))
        seen = [name for name, mark in marks.items() if mark != "?"]
        looks = [(Observation(plant=name, taken=at(day, hour), cover=0.1), 0) for name in seen]
        evidence.keep_looks(self.db, looks)
        return judge_as(self.pipeline, at(day, 0).date(), marks, dry)

    def events(self, plant="A"):
        alerts = history.alerts_between(self.db, date.min, date.max)
        return [((one.date - START).days, one.event) for one in alerts if one.plant == plant]

    def record(self):
        days = history.judged_days(self.db)
        return [(history.states_on(self.db, d), history.summary_on(self.db, d)) for d in days]
