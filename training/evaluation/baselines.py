"""The banana paper's baselines: the class whose mean temperature that day lies nearest."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from statistics import fmean

from edge.core.observation import Observation

Measure = Callable[[Observation], float | None]

# What each baseline measures, and over how many days it averages.
BASELINES: dict[str, tuple[Measure, int]] = {
    "canopy": (lambda seen: seen.canopy_c, 1),
    "canopy_3_days": (lambda seen: seen.canopy_c, 3),
    "minus_contour": (lambda seen: seen.minus_contour_c, 1),
    "minus_contour_3_days": (lambda seen: seen.minus_contour_c, 3),
}


def temperature_baselines(
    train: Sequence[tuple[Observation, int]], test: Sequence[Observation]
) -> dict[str, list[int | None]]:
    """Each baseline's class for each test observation; None where it has nothing to go by."""
    return {
        name: _nearest_class(train, test, measure, days)
        for name, (measure, days) in BASELINES.items()
    }


def _nearest_class(
    train: Sequence[tuple[Observation, int]],
    test: Sequence[Observation],
    measure: Measure,
    days: int,
) -> list[int | None]:
    readings: dict[date, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for seen, label in train:
        if (value := measure(seen)) is not None:
            readings[seen.day][label].append(value)

    means = {
        day: {label: fmean(values) for label, values in by_class.items()}
        for day, by_class in readings.items()
        if len(by_class) > 1
    }
    # Offsets from the same day's class means, so that a missed day does not bring in the weather.
    offsets = {
        (seen.plant, seen.day): {label: value - mean for label, mean in means[seen.day].items()}
        for seen in test
        if (value := measure(seen)) is not None and seen.day in means
    }

    def pred(seen: Observation) -> int | None:
        today = offsets.get((seen.plant, seen.day))
        if today is None:
            return None
        window = [offsets.get((seen.plant, seen.day - timedelta(back)), {}) for back in range(days)]
        return min(
            sorted(today),
            key=lambda label: abs(fmean(day[label] for day in window if label in day)),
        )

    return [pred(seen) for seen in test]
