"""What evaluation.json holds."""

from msgspec import Struct

from training.evaluation.metrics import Estimate


class Gate(Struct, frozen=True):
    name: str
    passed: bool
    detail: str  # what was measured and, if it failed, what to do


class Control(Struct, frozen=True):
    """An attempt to tell the treatment from what cannot show it."""

    name: str
    accuracy: Estimate
    chance: float
    detail: str = ""
