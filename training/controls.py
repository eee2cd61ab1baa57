"""Attempts to tell the treatment from what cannot show it. Success means a confounded trial."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from edge.core.frames import PlantFrames
from edge.stress.models.out_of_distribution import photo_descriptor
from edge.stress.models.tabular_features import measure
from training.dataset import Dataset, Sample
from training.evaluation.metrics import share
from training.evaluation.results import Control
from training.split import divide

PRE_TREATMENT, BACKGROUND = "pre-treatment", "background"
_FOLDS = 5
_BACKGROUND_DAYS = 4  # of each plant; more would cost time and show nothing new

Features = dict[str, float]
Describe = Callable[[Sample, PlantFrames], Features]


def run_controls(dataset: Dataset, seed: int) -> list[Control]:
    before = [sample for sample in dataset.samples if not sample.treated]
    during = [
        sample
        for days in dataset.by_plant.values()
        for sample in [each for each in days if each.treated][-_BACKGROUND_DAYS:]
    ]
    controls = (
        _control(PRE_TREATMENT, before, (_plant, _background), seed),
        _control(BACKGROUND, during, (_background,), seed),
    )
    return [control for control in controls if control]


def _control(
    name: str, samples: Sequence[Sample], describers: Sequence[Describe], seed: int
) -> Control | None:
    """Cross-validate a linear probe on each plant's mean features. None if too few have any."""
    rows: dict[tuple[str, int], list[Features]] = defaultdict(list)
    plants: dict[tuple[str, int], Sample] = {}
    for sample in samples:
        frames, key = sample.frames(), (sample.plant, sample.treatment)
        if features := {k: v for each in describers for k, v in each(sample, frames).items()}:
            rows[key].append(features)
            plants[key] = sample
    cases = list(plants.values())
    if len({case.unit for case in cases}) < _FOLDS:
        return None
    table = _table(list(rows.values()))
    truth = np.array([case.treatment for case in cases])
    pred = np.zeros_like(truth)
    for fold in map(set, filter(None, divide(cases, [1 / _FOLDS] * _FOLDS, seed))):
        held = np.array([case in fold for case in cases])
        if len(set(truth[~held])) < 2:
            return None
        probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
        pred[held] = probe.fit(table[~held], truth[~held]).predict(table[held])
    return Control(
        name,
        share(pred == truth, [case.unit for case in cases]),
        chance=float(np.bincount(truth).max() / len(truth)),
        detail=f"a linear probe on {table.shape[1]} measures of each plant, in {_FOLDS} folds",
    )


def _table(plants: Sequence[Sequence[Features]]) -> NDArray[np.float64]:
    """A row for each plant. What a plant lacks is filled with the mean of the others."""
    columns = []
    for name in sorted({name for days in plants for day in days for name in day}):
        values = [[day[name] for day in days if name in day] for days in plants]
        usual = np.mean(np.concatenate(values))
        columns.append([np.mean(own) if own else usual for own in values])
    return np.array(columns).T


def _plant(sample: Sample, frames: PlantFrames) -> Features:
    descriptor = photo_descriptor(frames)
    photo = {} if descriptor is None else {f"trait {n}": float(v) for n, v in enumerate(descriptor)}
    return photo | {str(k): value for k, value in measure(sample.observation, frames).items()}


def _background(sample: Sample, frames: PlantFrames) -> Features:
    features = {}
    if sample.observation.surroundings_c is not None:
        features["surroundings_c"] = sample.observation.surroundings_c
    if frames.photo is not None and frames.photo_mask is not None:
        away = 1 - cv2.dilate(frames.photo_mask.view(np.uint8), np.ones((9, 9), np.uint8))
        if away.any():
            mean, std = (part.ravel() + 1 for part in cv2.meanStdDev(frames.photo, mask=away))
            values = np.log([mean.mean(), *mean / mean.mean(), *std / mean])
            features |= {f"background {n}": float(value) for n, value in enumerate(values)}
    return features
