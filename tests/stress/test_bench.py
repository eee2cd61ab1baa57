from msgspec.structs import replace

from edge.config import Config
from edge.scene import Plant
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.stress.bench import Carried, judge_day
from edge.verdict import Verdict

HEALTHY = Verdict(stress="none", reason="voted", method="models")
SEVERE = Verdict(stress="severe", reason="voted", method="models")
ABSTAINED = Verdict(stress="unknown", reason="unfamiliar")


def last_day(vote, *, watering=lambda plant, day: 1.0, change=lambda seen: seen):
    bench = Bench(Design(plants=24, days=12, seed=1, watering=watering))
    plants = {name: Plant(id=name, reference=name[0] == "A") for name in bench.ids}
    carried, alerts = Carried(), []
    for day in range(12):
        today = {name: change(seen) for name, seen in observations(bench, day).items()}
        votes = {name: vote(name) for name in today}
        result, carried = judge_day(
            Config(rig="r"), today["A01"].day, plants, today, votes, carried
        )
        alerts += result.alerts
    return {state.plant: state for state in result.states}, alerts


def test_the_models_speak_first_and_the_references_when_they_abstain():
    states, _ = last_day(lambda name: ABSTAINED if name == "B01" else HEALTHY)
    assert (states["B02"].method, states["B01"].method) == ("models", "reference")
    assert states["B01"].reason.startswith("unfamiliar; ")
    assert states["B02"].above_reference_c is not None


def test_a_dead_pump_is_never_healthy_whatever_the_models_say():
    states, alerts = last_day(lambda name: HEALTHY, watering=lambda _, day: 1.0 if day < 7 else 0.0)
    assert not [state.plant for state in states.values() if state.stress == "none"]
    assert "references_dry" in {alert.event for alert in alerts}


def test_references_that_the_models_find_thirsty_clear_nobody():
    states, _ = last_day(lambda name: SEVERE if name[0] == "A" else ABSTAINED)
    assert states["B01"].stress == "unknown"


def test_no_vote_makes_up_for_having_no_frame():
    def blind(seen):
        return replace(seen, cover=None, canopy_c=None, cwsi=None, photo_problem="too dark")

    states, _ = last_day(lambda name: HEALTHY, change=blind)
    assert {(state.stress, state.reason) for state in states.values()} == {("unknown", "too dark")}
