"""Which readings can be believed today, and how far."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.stress import constants as c
from edge.stress.estimator.filter import Reading
from edge.stress.estimator.heat import too_hot
from edge.stress.estimator.morning import Morning, smooth
from edge.stress.estimator.references import References
from edge.stress.looks import Flags, Values, mean_by, outlier_weight
from edge.stress.signals.anchors import FLOOR_ALONE, excess_heat
from edge.stress.signals.signal import WARMTH, Signal


@dataclass(frozen=True)
class Trust:
    """Arrays have an entry for each plant."""

    morning: Morning
    references: References
    odd_floor: Values  # how far its floor is from the bench's, where that is far; else 0
    hot: Flags  # it has no references, and has never been as cool as a watered plant

    @classmethod
    def of(cls, morning: Morning, references: References) -> "Trust":
        hot = too_hot(morning.state.plants, morning.of_plants(excess_heat(morning.looks)))
        alone = ~morning.has_references[morning.group]
        return cls(morning, references, morning.odd_floor(), hot & alone)

    @cached_property
    def doubted(self) -> Flags:
        """Whether its references are."""
        return self.references.doubted[self.morning.group]

    @cached_property
    def soaked(self) -> Flags:
        """Whether its leaves were wet at most of its looks."""
        looks = self.morning.looks
        wet, every = (np.bincount(looks.plant, each, looks.plants) for each in (looks.soaked, None))
        return np.asarray(2 * wet > every)

    @cached_property
    def bars_none(self) -> Flags:
        return np.asarray(self.doubted | self.hot | self.soaked | (self.odd_floor != 0))

    def temper(self, signal: Signal, reading: Reading) -> Values:
        """Take out of the reading what cannot be believed. Returns the signal's claim to count."""
        morning, references = self.morning, self.references
        wet = references.wet & references.coolest  # a bench that is wet all over is still level
        failed = references.dry | wet
        claim: Values = np.ones(morning.plants)
        if signal.anchor:
            fall = self._fall(signal, signal.anchor(morning.looks))[morning.group]
            reading.value -= fall
            reading.extra_variance += fall**2
            # With no references to watch it, a change against the floor may be only the weather.
            usable = ~references.hot & (morning.has_references | (signal is not FLOOR_ALONE))
            # Sound references share the plant's weather, so they tell more than its own past. While
            # they are only suspected, a humid morning must not flag every plant that it warms.
            weight = np.select([failed, references.doubted], [1, 0], 0.5)
            claim *= (usable * weight)[morning.group] * ~self.hot
        elif signal.family == WARMTH:  # warmer than dry references is thirsty still
            claim *= np.where(failed, 1e-3 * ~wet, 1)[morning.group]
        if signal.family == WARMTH:
            claim[self.odd_floor != 0] = 0
        reading.value[claim == 0] = np.nan
        return claim

    def _fall(self, signal: Signal, anchor: Values) -> Values:
        """An anchor far below its usual, on a cold morning or misted, makes any leaf look warm."""
        morning, references = self.morning, self.references
        today = mean_by(morning.group, morning.of_plants(anchor), morning.groups)
        usual = morning.state.groups.recall(f"usual {signal.name}")
        fall = np.nan_to_num(usual - today).clip(0)
        ordinary = outlier_weight(fall / c.ANCHOR_FALL_C) * ~references.doubted
        smooth(usual, today, c.ANCHOR_SMOOTHING * ordinary)
        return np.asarray((fall - c.ANCHOR_FALL_C * ~references.wet).clip(0))
