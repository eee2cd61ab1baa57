"""Learning what the training frames look like, so that the Pi can abstain on others."""

from collections.abc import Collection, Sequence

import numpy as np

from edge.core.frames import Floats
from edge.stress.models.manifest import Camera
from edge.stress.models.out_of_distribution import DESCRIPTORS, OutOfDistributionCheck
from training.dataset import Sample

# The features are logarithms, so this is a 4 % change: less is never a reason to abstain.
_MIN_STD = 0.04
_FOLDS = 5
_MARGIN = 1.15


def fit_out_of_distribution(
    samples: Sequence[Sample], cameras: Collection[Camera]
) -> dict[Camera, OutOfDistributionCheck]:
    seen: dict[Camera, list[tuple[str, Floats]]] = {camera: [] for camera in sorted(cameras)}
    for sample in samples:
        frames = sample.frames()
        for camera, rows in seen.items():
            if (descriptor := DESCRIPTORS[camera](frames)) is not None:
                rows.append((sample.unit, descriptor))
    return {camera: _fit(rows) for camera, rows in seen.items() if rows}


def _fit(rows: Sequence[tuple[str, Floats]]) -> OutOfDistributionCheck:
    """The limit comes from how far plants lie from an ellipsoid that was fitted without them."""
    descriptors = np.array([each for _, each in rows])
    fold = np.unique([unit for unit, _ in rows], return_inverse=True)[1] % _FOLDS
    distances = []
    for held in np.unique(fold):
        others = _ellipsoid(descriptors[fold != held] if fold.any() else descriptors, limit=0)
        distances += [others.distance(each) for each in descriptors[fold == held]]
    return _ellipsoid(descriptors, limit=round(_MARGIN * float(np.quantile(distances, 0.99)), 2))


def _ellipsoid(descriptors: Floats, limit: float) -> OutOfDistributionCheck:
    covariance = np.cov(descriptors.T, bias=True) + _MIN_STD**2 * np.eye(descriptors.shape[1])
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    return OutOfDistributionCheck(
        centre=tuple(descriptors.mean(axis=0, dtype=float).round(4).tolist()),
        whitening=tuple(tuple(row) for row in whitening.round(3).tolist()),
        limit=limit,
    )
