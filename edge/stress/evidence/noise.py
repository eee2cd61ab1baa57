"""How much a measure scatters on this bench, learned as the days go by."""

from collections.abc import Iterable
from statistics import fmean

from msgspec import Struct

FIRST_GUESS_WEIGHT = 5
MOST_WEIGHT = 40
WILD_SPREADS = 3.5


class Noise(Struct, frozen=True, array_like=True):
    spread: float
    weight: int = FIRST_GUESS_WEIGHT

    def after(self, errors: Iterable[float], most_weight: int) -> "Noise":
        """Stress pushes errors up, so only those below zero are taken for noise."""
        squares = [min(-error, WILD_SPREADS * self.spread) ** 2 for error in errors if error <= 0]
        if not squares:
            return self
        added = min(len(squares), most_weight)
        variance = (self.weight * self.spread**2 + added * fmean(squares)) / (self.weight + added)
        return Noise(round(variance**0.5, 4), min(self.weight + added, MOST_WEIGHT))
