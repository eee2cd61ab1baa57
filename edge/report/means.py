"""A plant's mean over a day's looks, for the measurements that its state does not carry."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from statistics import fmean

from edge.core.observation import Observation


def day_means(looks: Iterable[Observation], field: str) -> dict[date, float]:
    values: defaultdict[date, list[float]] = defaultdict(list)
    for seen in looks:
        if (value := getattr(seen, field)) is not None:
            values[seen.day].append(value)
    return {day: fmean(own) for day, own in values.items()}


def short_number(value: float) -> str:
    """In six letters at most, as a size may be in square metres or in pixels."""
    for factor, prefix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= max(factor, 1e4):
            return f"{value / factor:.4g}{prefix}"
    return f"{value:.4g}" if abs(value) >= 1 else f"{value:.4f}".rstrip("0").rstrip(".")
