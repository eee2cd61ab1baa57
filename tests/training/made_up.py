"""Samples with no frames behind them."""

from datetime import datetime, timedelta
from pathlib import Path

from edge.core.observation import Observation
from training.dataset import Sample


def sample(plant, treatment, day=0, unit=None, onset=0, **measures):
    seen = Observation(plant=plant, taken=datetime(2026, 9, 1, 8) + timedelta(day), **measures)
    return Sample(plant, unit or plant, treatment, day - onset, seen, (0, "", seen.day), Path())


def trial(per_class, classes=4, days=5, onset=0):
    return [
        sample(f"{treatment}-{number}", treatment, day, onset=onset)
        for treatment in range(classes)
        for number in range(per_class)
        for day in range(days)
    ]
