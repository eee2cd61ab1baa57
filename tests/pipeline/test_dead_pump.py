import re
from pathlib import Path

import jinja2
import msgspec
import yaml

from edge.daemon.faults import Faults
from edge.pipeline.watered import log_watering
from edge.store import key_value
from tests.fast_clock import FastClock
from tests.scripted import START, ScriptedRig, at

DRY = "the references are warmer than the air allows"
TOLD = f"Check the watering: {DRY}."


def health_problems(rig):
    Faults(rig.config, rig.db, FastClock(rig.config, at(0, 0))).publish_health(
        None, clock_trusted=True
    )
    return key_value.HEALTH.get(rig.db).problems


def notifies(summary):
    """By the condition of the automation in the manual."""
    page = (Path(__file__).parents[2] / "docs/mqtt.md").read_text()
    [condition] = yaml.safe_load(re.search(r"alias: .*?(?=```)", page, re.S)[0])["conditions"]
    news, now = msgspec.to_builtins(summary), at((summary.date - START).days, 10)
    template = jinja2.Template(condition)
    return template.render(trigger={"id": "summary"}, news=news, now=lambda: now) == "True"


def test_the_fault_is_told_every_morning_until_evidence_ends_it(tmp_path):
    rig = ScriptedRig(tmp_path)
    for day, (mark, dry) in enumerate([("2", DRY), ("m", DRY), ("?", None), ("?", None)]):
        summary = rig.judge(day, mark, dry=dry).summary
        assert summary.message.startswith(TOLD)
        assert summary.problems == health_problems(rig) == [TOLD]
        assert summary.alerts > 0  # all that automations copied from earlier manuals go by
        assert notifies(summary)
        assert notifies(msgspec.structs.replace(summary, alerts=0))
    assert rig.events(plant=None) == [(day, "references_dry") for day in range(4)]
    summary = rig.judge(4, ".").summary
    assert summary.problems == health_problems(rig) == []
    assert not notifies(summary)


def test_a_watering_does_not_quiet_it(tmp_path):
    rig = ScriptedRig(tmp_path)
    rig.judge(0, "2", dry=DRY)
    log_watering(rig.db, rig.config, at(0, 11), ["all"])
    [(_, summary)] = rig.record()
    assert summary.message == f"{TOLD} Thirsty, but just watered: A, B, C."
    assert summary.problems == health_problems(rig) == [TOLD]
