"""Numbers that a head reads beside the pictures."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from edge.frames import Floats
from edge.observation import Observation


class Cues(Struct, frozen=True, forbid_unknown_fields=True):
    days: int

    def measure(self, history: Sequence[Observation], morning: Sequence[Observation]) -> Floats:
        return np.array([history[-1].cover or 0], np.float32)
