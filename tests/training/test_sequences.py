from dataclasses import replace

import numpy as np
import pytest

from tests.training.made_up import sample, trial
from training.recipes.decomposition import decompose
from training.recipes.sequences import synthesise_sequences


@pytest.fixture(scope="module")
def parts():
    """Each class is 2 warmer from the third day, under weather that swings by 1."""
    samples = trial(10, classes=3, days=8, onset=2)
    values = [[2.0 * s.label + s.day.day % 2] for s in samples]
    noise = np.random.default_rng(0).normal(0, 0.1, (len(samples), 1))
    return decompose(samples, values + noise, classes=3, grows=False)


def test_the_effect_is_told_from_the_weather(parts):
    assert parts.effect[:, :, 0] == pytest.approx(np.repeat([[0], [2], [4]], 6, axis=1), abs=0.15)
    assert parts.weather.std() == pytest.approx(0.5, abs=0.1)
    assert np.nanstd(parts.residual) < 0.15


def test_the_length_of_a_history_says_nothing_of_its_class(parts):
    tables, labels = synthesise_sequences(parts, 6000, 8, False, np.random.default_rng(0))
    days_seen = (~np.isnan(tables[..., 0])).sum(axis=1)
    assert set(days_seen) == set(range(1, 9))
    for days in set(days_seen):
        assert np.mean(labels[days_seen == days] == 0) == pytest.approx(1 / 3, abs=0.1)
    assert not np.isnan(tables[:, -1, 0]).any()


@pytest.mark.parametrize("recovers", [True, False])
def test_a_plant_that_was_hot_can_be_well_only_where_stress_lifts(parts, recovers):
    tables, labels = synthesise_sequences(parts, 3000, 8, recovers, np.random.default_rng(0))
    assert (labels[tables[:, -5, 0] > 4] == 0).any() == recovers


def test_a_bench_that_dries_all_together_keeps_its_effect():
    samples = [
        replace(sample(f"{n}", day // 4, day), days_treated=None)
        for n in range(10)
        for day in range(8)
    ]
    parts = decompose(samples, np.array([[3.0 * s.label] for s in samples]), 2, grows=True)
    assert parts.effect[1, -1, 0] == pytest.approx(3, abs=0.1)
