"""One day's looks at the bench, and who stands where."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.stress import constants as c
from edge.stress.estimator.state import EstimatorState
from edge.stress.looks import Flags, Index, Looks, Values, first_known, mean_by, robust_weights
from edge.stress.signals.warmth import sensitivity


class Morning:
    def __init__(
        self, state: EstimatorState, plants: Mapping[str, Plant], looks: Sequence[Observation]
    ) -> None:
        self.state, names = state, state.plants.names
        numbers = {name: number for number, name in enumerate(state.groups.names)}
        self.plants, self.groups = len(names), len(numbers)
        self.group: Index = np.array([numbers[state.group_of[name]] for name in names], np.intp)
        self.reference: Flags = np.array([p in plants and plants[p].reference for p in names])
        self.has_references: Flags = np.bincount(self.group, self.reference, self.groups) > 0
        self.looks = Looks(looks, {name: number for number, name in enumerate(names)})
        state.plants.recall("unseen")[self.looks.plant] = 0
        self.sensitivity = sensitivity(self.looks)
        self.chill = self._chill(state.groups.recall("ambient"))
        # A morning that is colder than usual is a dull one, and shows less.
        self.sensitivity *= np.exp(-self.chill / c.DULL_MORNING_C)[self.group[self.looks.plant]]
        self.shown = self.of_plants(self.sensitivity)

    def _chill(self, usual: Values) -> Values:
        """How much colder than usual each group's morning is."""
        today = mean_by(self.group, self.of_plants(self.looks.ambient), self.groups)
        colder = np.nan_to_num(usual - today).clip(0)
        smooth(usual, today, c.ANCHOR_SMOOTHING)
        return np.asarray(colder)

    def of_plants(self, values: Values) -> Values:
        """Each plant's mean, with its looks weighted by how much they could show."""
        return mean_by(self.looks.plant, values, self.plants, self.sensitivity)

    def of_references(self, values: Values) -> Values:
        """Each group's mean over its reference plants' looks."""
        return mean_by(
            self.group, self.of_plants(values), self.groups, self.reference.astype(float)
        )

    def odd_floor(self) -> Values:
        """How far the floor beside a plant is from the bench's, where that is far; else 0.

        A sun patch or a hosed floor sets the gauges against each other, and neither is thirst.
        """
        seen = np.flatnonzero(~np.isnan(self.looks.floor))
        if seen.size < 3:
            return np.zeros(self.plants)
        floor, width = self.looks.floor[seen], min(c.FLOOR_NEIGHBOURS, seen.size)
        nearby = np.median(sliding_window_view(floor, width), axis=1)
        apart = floor - nearby[(np.arange(seen.size) - width // 2).clip(0, nearby.size - 1)]
        plant, least = self.looks.plant[seen], np.full(seen.size, c.LEAST_FLOOR_NOISE_C)
        weights = robust_weights(plant, apart, self.plants, self.sensitivity[seen], least)
        today = mean_by(plant, apart, self.plants, weights)
        noise = max(1.48 * float(np.nanmedian(abs(today))), c.LEAST_FLOOR_NOISE_C)
        was_odd = self.state.plants.recall("odd floor")  # a patch seen yesterday is likely today
        odd = abs(today) > c.ODD_FLOOR * noise / np.where(was_odd == 1, 2, 1)
        was_odd[:] = np.where(np.isnan(today), was_odd, odd)
        return np.where(odd, today, 0)


def smooth(mean: Values, today: Values, weight: Values | float | None = None) -> None:
    """Move a running mean on, in place."""
    weight = c.SMOOTHING if weight is None else weight
    mean[:] = first_known(mean + weight * (today - mean), mean, today)
