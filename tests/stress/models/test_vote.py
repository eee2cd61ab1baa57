from datetime import date, timedelta

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from edge.stress.models.vote import Ballot, vote, winning_class

TODAY = date(2026, 9, 20)


def manifest(kind, rgb, thermal):
    demo = load_bundle(DEMO_BUNDLE).manifest
    weights = {"rgb": rgb, "thermal": thermal}
    models = tuple(replace(model, weight=weights[model.name]) for model in demo.models)
    return replace(demo, vote=kind, models=models)


HARD, SOFT = manifest("hard", rgb=3, thermal=2), manifest("soft", rgb=1, thermal=2)


def ballots(*days):
    """Each day is the RGB and thermal models' letters, or '-' for none. Today is last."""
    found = {}
    for age, letters in enumerate(reversed(days)):
        ballot = found[TODAY - timedelta(age)] = Ballot()
        for name, letter in zip(("rgb", "thermal"), letters, strict=True):
            if letter == "-":
                ballot.silent[name] = f"no usable {name}"
            else:
                ballot.shares[name] = tuple(0.91 if each == letter else 0.03 for each in "ABCD")
    return found


def test_the_papers_vote_counts_p_and_q_labels_a_day():
    verdict = vote(HARD, ballots("BC", "CC", "BD"), TODAY, 7)
    assert verdict.votes == {"A": 0, "B": 6, "C": 7, "D": 2}
    assert (verdict.label, verdict.stress, verdict.method) == ("C", "moderate", "models")
    assert (verdict.days, verdict.confidence) == (3, pytest.approx(7 / 15, abs=0.001))
    assert verdict.reason == (
        "the photo model sees mild stress and the thermal model sees moderate stress over 3 days"
    )


def test_the_window_is_in_calendar_days_and_never_looks_ahead():
    cast = ballots("DD", "DD", "--", "AA", "--", "AA") | {
        TODAY + timedelta(1): ballots("DD")[TODAY]
    }
    verdict = vote(HARD, cast, TODAY, 4)
    assert (verdict.votes["D"], verdict.days) == (0, 2)
    assert verdict.reason == "the photo and thermal models both see no stress over 2 days"


@pytest.mark.parametrize("days", [("AA", "CC"), ("CC", "AA")])
def test_a_tie_goes_to_more_stress(days):
    assert vote(HARD, ballots(*days), TODAY, 7).label == "C"


@pytest.mark.parametrize("rules", [HARD, SOFT])
def test_one_camera_is_enough(rules):
    verdict = vote(rules, ballots("-D"), TODAY, 7)
    assert verdict.stress == "severe"
    assert verdict.reason == "the thermal model sees severe stress today; no usable rgb"


@pytest.mark.parametrize("day", [TODAY, TODAY + timedelta(1)])
def test_healthy_yesterdays_do_not_stand_in_for_a_missing_today(day):
    verdict = vote(SOFT, ballots("AA", "AA", "--"), day, 7)
    assert (verdict.stress, verdict.method, verdict.votes) == ("unknown", None, None)
    assert verdict.reason


def test_the_soft_vote_follows_the_temperature_while_the_leaves_still_look_dry():
    assert vote(SOFT, ballots(*["DD"] * 5, "DA", "DA"), TODAY, 7).stress == "none"
    assert vote(SOFT, ballots(*["AA"] * 5, "AD", "AD"), TODAY, 7).stress == "severe"


def test_one_uncertain_day_does_not_turn_the_soft_vote():
    cast = ballots(*["BB"] * 6, "--") | {TODAY: Ballot({"thermal": (0, 0.35, 0.65, 0)})}
    assert vote(SOFT, cast, TODAY, 1).label == "C"
    assert vote(SOFT, cast, TODAY, 7).label == "B"


def test_a_ballot_survives_storage():
    ballot = ballots("B-")[TODAY]
    assert msgspec.json.decode(msgspec.json.encode(ballot), type=Ballot) == ballot


DAYS = st.lists(st.text("ABCD-", min_size=2, max_size=2), min_size=1, max_size=12)


@given(st.sampled_from([HARD, SOFT]), DAYS, DAYS, st.integers(1, 9))
def test_only_the_window_counts_and_no_ballot_today_is_unknown(rules, earlier, days, window):
    verdict = vote(rules, ballots(*earlier, *days), TODAY, min(window, len(days)))
    assert verdict == vote(rules, ballots(*days[-window:]), TODAY, window)
    assert (verdict.stress == "unknown") == (days[-1] == "--")
    won = winning_class(rules, ballots(*days), TODAY, window)
    assert verdict.label == (None if won is None else rules.labels[won])
