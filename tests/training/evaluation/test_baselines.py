from datetime import datetime

from edge.core.observation import Observation
from training.evaluation.baselines import temperature_baselines


def seen(plant, day, canopy_c, minus_contour_c=None):
    return Observation(
        plant=plant,
        taken=datetime(2026, 9, day, 8),
        canopy_c=canopy_c,
        minus_contour_c=minus_contour_c,
    )


# The second day is ten degrees hotter for everyone.
TRAIN = [
    (seen(plant, day, 30 + weather + 4 * label, label), label)
    for day, weather in [(1, 0), (2, 10), (3, 0)]
    for label, plant in enumerate("AD")
]


def test_a_plant_is_compared_with_the_same_days_classes():
    preds = temperature_baselines(TRAIN, [seen("x", 1, 33.5, 0.1), seen("x", 2, 40.5, 0.9)])
    assert preds["canopy"] == [1, 0]
    assert preds["minus_contour"] == [0, 1]


def test_three_days_outvote_one_odd_morning():
    preds = temperature_baselines(TRAIN, [seen("x", 1, 34), seen("x", 2, 44), seen("x", 3, 31)])
    assert preds["canopy"] == [1, 1, 0]
    assert preds["canopy_3_days"] == [1, 1, 1]


def test_no_temperature_and_no_trained_day_give_no_guess():
    preds = temperature_baselines(TRAIN, [seen("x", 1, None), seen("x", 9, 30)])
    assert all(each == [None, None] for each in preds.values())
