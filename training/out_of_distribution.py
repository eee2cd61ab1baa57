"""Learning what the training frames look like, so that the Pi can abstain on others."""

from collections.abc import Collection, Sequence

import numpy as np

from edge.core.frames import Floats
from edge.stress.models.manifest import Camera
from edge.stress.models.out_of_distribution import TRAITS, OutOfDistributionCheck
from training.dataset import Sample

# Traits are logarithms, so this is a 4 % change: less is never a reason to abstain.
_LEAST_SPREAD = 0.04
_FOLDS = 5
_MARGIN = 1.15


def fit_out_of_distribution(
    samples: Sequence[Sample], cameras: Collection[Camera]
) -> dict[Camera, OutOfDistributionCheck]:
    seen: dict[Camera, list[tuple[str, Floats]]] = {camera: [] for camera in sorted(cameras)}
    for sample in samples:
        frames = sample.frames()
        for camera, rows in seen.items():
            if (traits := TRAITS[camera](frames)) is not None:
                rows.append((sample.unit, traits))
    return {camera: _learn(rows) for camera, rows in seen.items() if rows}


def _learn(rows: Sequence[tuple[str, Floats]]) -> OutOfDistributionCheck:
    """The limit comes from how far plants lie from an ellipsoid that was fitted without them."""
    traits = np.array([each for _, each in rows])
    fold = np.unique([unit for unit, _ in rows], return_inverse=True)[1] % _FOLDS
    distances = []
    for held in np.unique(fold):
        others = _ellipsoid(traits[fold != held] if fold.any() else traits, limit=0)
        distances += [others.distance(each) for each in traits[fold == held]]
    return _ellipsoid(traits, limit=round(_MARGIN * float(np.quantile(distances, 0.99)), 2))


def _ellipsoid(traits: Floats, limit: float) -> OutOfDistributionCheck:
    covariance = np.cov(traits.T, bias=True) + _LEAST_SPREAD**2 * np.eye(traits.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    return OutOfDistributionCheck(
        centre=tuple(traits.mean(axis=0, dtype=float).round(4).tolist()),
        whitening=tuple(tuple(row) for row in whitening.round(3).tolist()),
        limit=limit,
    )
