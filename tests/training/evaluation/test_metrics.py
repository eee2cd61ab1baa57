import numpy as np
import pytest
from sklearn import metrics as reference

from training.evaluation import metrics


def test_scores_agree_with_scikit_learn():
    random = np.random.default_rng(1)
    truth = random.integers(0, 4, 300)
    pred = np.clip(truth + random.integers(-1, 2, 300), 0, 2)  # the last class is never predicted
    counts = metrics.confusion(truth, pred, 4)
    each = reference.multilabel_confusion_matrix(truth, pred)
    assert [
        metrics.accuracy(counts),
        metrics.macro_sensitivity(counts),
        metrics.macro_specificity(counts),
        metrics.macro_precision(counts),
        metrics.quadratic_kappa(counts),
    ] == pytest.approx(
        [
            reference.accuracy_score(truth, pred),
            reference.recall_score(truth, pred, average="macro"),
            np.mean(each[:, 0, 0] / each[:, 0].sum(axis=1)),
            reference.precision_score(truth, pred, average="macro", zero_division=0),
            reference.cohen_kappa_score(truth, pred, weights="quadratic"),
        ]
    )


def test_unknown_counts_as_wrong():
    counts = metrics.confusion([0, 1, 1, 1], [0, 1, metrics.UNKNOWN, metrics.UNKNOWN], 2)
    assert metrics.accuracy(counts) == 0.5
    assert metrics.macro_sensitivity(counts) == pytest.approx(2 / 3)


def test_more_days_of_the_same_plants_do_not_narrow_the_interval():
    hits, plants = np.arange(16) < 12, np.arange(16)
    once = metrics.share(hits, plants)
    daily = metrics.share(np.repeat(hits, 14), np.repeat(plants, 14))
    assert (daily.low, daily.high) == pytest.approx((once.low, once.high))
    assert (daily.value, daily.count, daily.units) == (0.75, 224, 16)


def test_a_few_perfect_plants_prove_little():
    assert metrics.share([True] * 56, np.repeat(range(4), 14)).low < 0.55


def test_the_interval_covers_the_truth_when_plants_differ():
    random = np.random.default_rng(2)
    plants = np.repeat(range(16), 14)
    estimates = [
        metrics.share(random.random(len(plants)) < random.beta(2, 0.5, 16)[plants], plants)
        for _ in range(400)
    ]
    assert np.mean([each.low <= 0.8 <= each.high for each in estimates]) > 0.9


def test_the_bootstrap_draws_whole_plants():
    truth, plants = np.repeat([0, 1] * 4, 50), np.repeat(range(8), 50)
    pred = np.where(plants < 2, 1 - truth, truth)
    estimate = metrics.resampled(metrics.accuracy, truth, pred, plants, 2)
    assert estimate.value == 0.75
    assert estimate.high - estimate.low > 0.4
