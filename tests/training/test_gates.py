import numpy as np

from tests.training.made_up import sample, trial
from training import gates
from training.controls import PRE_TREATMENT
from training.evaluation.metrics import UNKNOWN, share
from training.evaluation.results import Control


def right(samples):
    return {each: each.label for each in samples}


def control(right, plants=120):
    return [Control(PRE_TREATMENT, share(np.arange(plants) < right * plants, range(plants)), 0.25)]


def test_eight_test_plants_can_beat_chance_and_four_cannot():
    assert gates.chance_gate(right(trial(2)), 4).passed
    too_few = gates.chance_gate(right(trial(1, days=50)), 4)
    assert not too_few.passed
    assert "more plants" in too_few.detail


def test_one_answer_for_all_or_none_at_all_is_chance():
    for pred in (0, UNKNOWN):
        assert not gates.chance_gate(dict.fromkeys(trial(10), pred), 4).passed


def test_a_guess_for_each_pot_seldom_passes_however_many_files_show_it():
    files = [sample(f"{pot}-{n}", pot % 4, unit=f"{pot}") for pot in range(12) for n in range(10)]
    passes = 0
    for seed in range(100):
        by_pot = np.random.default_rng(seed).integers(4, size=12)
        passes += gates.chance_gate({s: int(by_pot[int(s.unit)]) for s in files}, 4).passed
    assert passes <= 5


def test_classes_told_apart_within_one_day_beat_chance():
    assert gates.chance_gate(
        right([sample(f"{n}", n % 2, unit="day") for n in range(30)]), 2
    ).passed


def test_models_must_clearly_beat_a_control_that_works():
    predictions = right(trial(4))
    assert gates.pre_treatment_gate(predictions, control(0.27)).passed
    assert gates.pre_treatment_gate(predictions, control(0.45)).passed
    refused = gates.pre_treatment_gate(predictions, control(0.9))
    assert not refused.passed
    assert "random order" in refused.detail


def test_a_missing_control_is_said_to_be_missing():
    assert "not tested" in gates.pre_treatment_gate(right(trial(4)), []).detail


def test_int8_may_lose_only_what_noise_explains():
    exact = right(trial(5))
    one_plant_off = {s: 1 if s.plant == "0-0" else label for s, label in exact.items()}
    one_class_off = {s: max(label, 1) for s, label in exact.items()}
    assert gates.int8_gate(one_plant_off, exact).passed
    assert not gates.int8_gate(one_class_off, exact).passed
    assert gates.int8_gate(exact, one_class_off).passed


def test_an_operator_that_the_pi_lacks_is_named():
    gate = gates.operator_gate({"a.tflite": [], "b.tflite": ["FULLY_CONNECTED 12"]})
    assert not gate.passed
    assert "b.tflite uses FULLY_CONNECTED 12" in gate.detail
