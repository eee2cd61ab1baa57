"""How well masks match their labels."""

from collections.abc import Callable, Iterable

import numpy as np

from edge.core.frames import Mask, Pixels
from training.segmenter.render.textures import Field


def mean_iou(segment: Callable[[Pixels], Mask], photos: Iterable[Field]) -> float:
    """Intersection over union, averaged over photos. Rightly finding nothing scores one."""
    scores = []
    for photo in photos:
        found, truth = segment(photo[..., :3].copy()), photo[..., 3] > 127
        union = (found | truth).sum()
        scores.append((found & truth).sum() / union if union else 1)
    return float(np.mean(scores))
