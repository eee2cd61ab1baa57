import dataclasses

import pytest

from edge.core.errors import InputError
from tests.training.evaluation import made_up
from training.evaluation.existing import unseen
from training.evaluation.held_out import evaluate
from training.split import Split

TRIAL = made_up.trial()


def evaluated(dataset=TRIAL, **answers):
    split = Split([], [], dataset.samples)
    return evaluate(made_up.bundle(dataset), dataset, split, made_up.ballots(dataset, **answers))


def values(row):
    return {column: pytest.approx(cell.value) for column, cell in row.items()}


def test_a_long_vote_lags_behind_a_perfect_model():
    found = evaluated(rgb=lambda sample: sample.label)
    # Three classes in four change at the onset: 3 days outvote one of their 7, and 7 days two.
    assert values(found.tables["scores"].rows["accuracy"]) == {
        "1 day": 1,
        "3 days": 1 - 3 / 28,
        "7 days": 1 - 6 / 28,
    }
    assert values(found.tables["by_day"].rows["vote of 3 days"]) == {
        "4": 0.25,
        **{str(day): 1 for day in range(5, 11)},
    }
    assert found.confusion[3] == [8, 0, 0, 20, 0]
    assert [(o.days_to_alert, o.false_alerts, o.missed) for o in found.onsets] == [
        ([], 0, 0),
        ([3] * 4, 0, 0),  # a close vote for mild waits a day, as it does on the rig
        *[([2] * 4, 0, 0)] * 2,
    ]


def test_days_before_the_treatment_earn_nothing():
    found = evaluated(rgb=lambda _: 0)
    assert found.tables["scores"].rows["accuracy"]["1 day"].value == 0.25
    assert found.tables["scores"].rows["quadratic kappa"]["1 day"].value == pytest.approx(0)
    assert [onset.missed for onset in found.onsets] == [0, 4, 4, 4]
    assert found.calibration.error == pytest.approx(0.75)


def test_a_model_that_knows_the_batch_shows_in_false_alerts():
    found = evaluated(rgb=lambda sample: sample.treatment)
    assert found.tables["scores"].rows["unstressed before treatment"]["1 day"].value == 0.25
    assert [onset.false_alerts for onset in found.onsets] == [0, 4, 4, 4]


def test_silence_is_wrong_on_either_side():
    found = evaluated(rgb=lambda _: None)
    assert found.tables["scores"].rows["unknown"]["1 day"].value == 1
    assert found.tables["first_against_rest"].rows["whole vote"]["1"].value == 0
    assert found.calibration is None
    assert found.headlines()[-1] == "Unknown on 112 plant-days: the models saw no picture"


def test_each_model_is_scored_alone_and_in_the_vote():
    found = evaluated(
        rgb=lambda sample: 3 * (sample.label > 0), thermal=lambda sample: sample.label
    )
    rows = found.tables["vote_length"].rows
    assert {name: row["1"].value for name, row in rows.items()} == {
        "rgb": 0.5,
        "thermal": 1,
        "whole vote": 0.5,
    }
    assert found.tables["first_against_rest"].rows["rgb"]["1"].value == 1
    assert rows["rgb"]["10"].count == 16  # only the last day has ten behind it


def test_a_baseline_never_learns_from_the_plant_that_it_judges():
    def canopy_accuracy(dataset):
        return evaluated(dataset, rgb=lambda _: 0).tables["baselines"].rows["accuracy"]["canopy"]

    assert canopy_accuracy(TRIAL).value == 1
    assert canopy_accuracy(made_up.trial(each=1)).value == 0


def test_plants_that_a_bundle_learned_from_are_not_tested():
    manifest = made_up.bundle(TRIAL, learned_from=["A0", "B1"]).manifest
    split = unseen(manifest, TRIAL, new_plants=False)
    assert {sample.plant for sample in split.test} == TRIAL.by_plant.keys() - {"A0", "B1"}


def test_new_plants_may_have_old_names_but_not_old_frames():
    manifest = made_up.bundle(TRIAL, learned_from=TRIAL.by_plant).manifest
    second = dataclasses.replace(TRIAL, samples=TRIAL.samples[1:])
    assert unseen(manifest, second, new_plants=True).test == second.samples
    with pytest.raises(InputError, match="give --new-plants"):
        unseen(manifest, second, new_plants=False)
    with pytest.raises(InputError, match="drop --new-plants"):
        unseen(manifest, TRIAL, new_plants=True)


def test_plants_that_are_seen_once_get_no_tables_over_time():
    found = evaluated(made_up.trial(days=1, before=0), rgb=lambda sample: sample.label)
    assert list(found.tables["scores"].rows["accuracy"]) == ["1 day"]
    assert not {"by_day", "vote_length"} & found.tables.keys()
