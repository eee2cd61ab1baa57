"""Holds the trial sizes that edge-rig trial advises to the real gate."""

import numpy as np
import pytest

from edge.setup import trial
from tests.training.evaluation import made_up
from training import gates, split


def held_out(treatments, each):
    dataset = made_up.trial(trial.LABELS[:treatments], each, days=1, before=0)
    return split.split_samples(dataset.samples, seed=0).test


@pytest.mark.parametrize("treatments", range(2, 9))
def test_a_perfect_model_passes_with_the_fewest_plants(treatments):
    test = held_out(treatments, trial.fewest_per_treatment(treatments))
    assert gates.chance_gate({sample: sample.label for sample in test}, treatments).passed


@pytest.mark.parametrize("treatments", [2, 4, 8])
def test_the_advised_size_passes_about_as_often_as_promised(treatments):
    test = held_out(treatments, trial.advised_per_treatment(treatments))
    random = np.random.default_rng(0)

    def pred(sample):
        return sample.label if random.random() < trial.RECOGNISED else random.integers(treatments)

    passed = [gates.chance_gate({s: pred(s) for s in test}, treatments).passed for _ in range(100)]
    assert np.mean(passed) == pytest.approx(trial.WANTED_POWER, abs=0.08)
