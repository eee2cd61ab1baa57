"""What a method concludes about one plant on one day."""

from typing import Literal

from msgspec import Struct

Stress = Literal["none", "mild", "moderate", "severe", "unknown"]
Method = Literal["models", "reference"]

LEVELS: tuple[Stress, ...] = ("none", "mild", "moderate", "severe")


class Indices(Struct, frozen=True, kw_only=True):
    """The estimator's evidence, published whichever method speaks."""

    above_reference_c: float | None = None
    growth_vs_reference: float | None = None  # 1 is the references' recent growth rate
    cwsi: float | None = None
    ig: float | None = None
    vpd_kpa: float | None = None


class Verdict(Struct, frozen=True, kw_only=True):
    stress: Stress
    reason: str  # a short clause in a grower's words: lower case, no full stop
    next_step: str | None = None  # what to do about an unknown; a clause, like the reason
    method: Method | None = None  # None when the stress is unknown
    label: str | None = None
    confidence: float | None = None
    days: int = 0
    votes: dict[str, float] | None = None
    indices: Indices = Indices()


class BenchVerdicts(Struct, frozen=True):
    """A verdict for every plant on one day."""

    verdicts: dict[str, Verdict]
    references_dry: str | None = None  # why the references seem short of water, as a clause
