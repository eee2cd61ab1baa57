"""What can go wrong on a bench. Nothing may clear a thirsty plant or flag a watered one.

Unless the mishap is itself a shortage, the D plants are on 40 % water from day 5.
"""

from collections import Counter

from edge.core.verdict import Verdict
from edge.pipeline.reset import reset_plants
from edge.simulator.mishaps import Mishap
from tests.stress.benches import ALWAYS, FLAGGED, NO_FLOOR, NO_THERMAL, SIX, Run, short

STRIKES, DAYS = 10, 20
LATER = range(STRIKES, 999)
DEAD_PUMP = short("", water=0, days=LATER)
BEFORE_THE_RIG = range(4)  # days that it does not see, so that its first finds the plants dry


def _losing_thermal(*plants):
    return lambda seen, day: NO_THERMAL if day in LATER and seen.plant.startswith(plants) else None


def _closed_canopy(*_):
    return {**NO_FLOOR, "flags": ("touching",)}


def _resetting_references(pipeline, day):
    if day == STRIKES + 3:
        reset_plants(pipeline.db, pipeline.config, SIX)


def _weak_vote_for_none(_):
    return Verdict(stress="none", reason="voted", method="models", confidence=0.4)


def _dry_at_first(*plants, **rig):
    return {"watering": short(*plants, days=ALWAYS), "skip": BEFORE_THE_RIG, **rig}


def _struck(kind, *plants, days=LATER, **rig):
    return {"mishaps": (Mishap(kind, days, plants or ("",)),), **rig}


MISHAPS = {
    "nothing goes wrong": {},
    "thermal frames stop": {"edit": _losing_thermal("")},
    "the references' thermal frames stop": {"edit": _losing_thermal("A")},
    "the pump dies": {"watering": DEAD_PUMP},
    "the pump dies under a closed canopy": {"watering": DEAD_PUMP, "edit": _closed_canopy},
    "the references are dry from the first day": _dry_at_first("A", "D"),
    "the same, with an air sensor": _dry_at_first("A", "D", air_sensor=True),
    "the whole bench is dry from the first day": _dry_at_first(""),
    "the whole bench, with an air sensor": _dry_at_first("", air_sensor=True),
    "every leaf is wet": _struck("wet leaves"),
    "the leaves and the floor are misted": _struck("misted"),
    "misted from the first day, with surfaces": _struck("misted", days=ALWAYS, surfaces=True),
    "only the references are wet": _struck("wet leaves", "A"),
    "a sun patch lies over three pots": _struck("sun patch", "B01", "C01", "D01"),
    "the floor round one pot is hosed": _struck("hosed floor", "B01"),
    "five cool, humid mornings": {"cool_days": range(STRIKES, STRIKES + 5)},
    "a bundle votes none at 0.4": {"vote": _weak_vote_for_none},
    "the references are reset in a shortage": {
        "watering": DEAD_PUMP,
        "after": _resetting_references,
    },
}
# With no dry morning to go by, wet leaves look like watered ones in drier air.
UNSEEN = {
    "misted from the first day, no surfaces": _struck("misted", days=ALWAYS),
    "the references alone are wet from the first day": _struck("wet leaves", "A", days=ALWAYS),
}


def struck(name, seed, rig):
    options = {"watering": short("D"), **(MISHAPS | UNSEEN)[name]}
    return Run(seed=seed, rig=rig, days=DAYS, **options)


def harm(run):
    """Plant-days and alerts, from the day on which the mishap strikes or the rig first looks."""
    from_the_start = min(run.days) or any(0 in each.days for each in run.bench.design.mishaps)
    first = min(run.days) if from_the_start else STRIKES
    counts = Counter()
    for day in (day for day in run.days if day >= first):
        for state in run.days[day].states:
            if run.is_thirsty(state.plant, day):
                counts["thirsty"] += 1
                counts["none"] += state.stress == "none"
                counts["flagged"] += state.stress in FLAGGED
            counts["watered"] += run.deficit(state.plant, day) == 0
    counts["recovered"] = sum(run.is_thirsty(*each) for each in run.events("recovered"))
    stressed = [(plant, day) for plant, day in run.events("stressed") if day >= first]
    counts["false alerts"] = sum(run.deficit(*each) == 0 for each in stressed)
    return counts
