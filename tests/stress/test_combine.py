from edge.core.verdict import Verdict
from tests.stress.benches import FLAGGED, NO_THERMAL, Run, short

HEALTHY = Verdict(stress="none", reason="voted", method="models", confidence=0.4)
SEVERE = Verdict(stress="severe", reason="voted", method="models")
ABSTAINED = Verdict(stress="unknown", reason="unfamiliar")


def last_day(vote, *references, **options):
    run = Run(*references, rig="fixed", vote=vote, **options)
    return {state.plant: state for state in run.days[13].states}


def test_the_vote_speaks_where_it_agrees_and_the_estimate_where_it_abstains():
    votes = {"B01": ABSTAINED, "D01": SEVERE}
    states = last_day(lambda name: votes.get(name, HEALTHY), watering=short("D01"))
    assert [states[p].method for p in ("B01", "B02", "D01")] == ["reference", "models", "models"]
    assert states["B01"].reason.startswith("unfamiliar; ")
    assert states["B02"].above_reference_c is not None


def test_a_vote_overrules_no_clear_estimate():
    states = last_day(lambda name: SEVERE if name == "B01" else HEALTHY, watering=short("D01"))
    assert (states["D01"].stress in FLAGGED, states["B01"].stress) == (True, "none")
    assert states["D01"].method == states["B01"].method == "reference"


def test_the_vote_speaks_where_the_estimate_has_nothing():
    states = last_day(lambda name: SEVERE if name == "B01" else HEALTHY, ())
    assert (states["B01"].stress, states["B02"].stress) == ("severe", "none")


def test_a_dead_pump_is_never_healthy_whatever_the_models_say():
    states = last_day(lambda _: HEALTHY, watering=short("", water=0, days=range(7, 99)))
    assert {state.stress for state in states.values()} <= FLAGGED


def test_references_that_the_models_find_thirsty_clear_nobody():
    states = last_day(lambda name: SEVERE if name[0] == "A" else ABSTAINED)
    assert (states["A01"].stress, states["B01"].stress) == ("severe", "unknown")


def test_a_vote_on_photos_alone_does_not_clear_what_was_flagged_with_thermal_frames():
    today = {}

    def edit(_, day):
        today["day"] = day
        return NO_THERMAL if day > 8 else None

    states = last_day(
        lambda p: SEVERE if (p, today["day"] < 9) == ("D01", True) else HEALTHY, (), edit=edit
    )
    assert (states["D01"].stress, states["B01"].stress) == ("unknown", "none")


def test_no_vote_makes_up_for_having_no_frame():
    blind = NO_THERMAL | {"cover": None, "photo_problem": "too dark"}
    states = last_day(lambda _: HEALTHY, edit=lambda *_: blind)
    assert {(state.stress, state.reason) for state in states.values()} == {("unknown", "too dark")}
