"""The reference method: each plant against well-watered plants seen the same morning."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from statistics import median

from msgspec import Struct

from edge.observation import Observation
from edge.scene import Plant
from edge.verdict import Indices, Verdict


class BenchMemory(Struct):
    plants: dict[str, float] = {}


@dataclass(frozen=True)
class BenchJudgement:
    verdicts: dict[str, Verdict]
    memory: BenchMemory
    references_dry: str | None


def judge_bench(
    day: date, plants: Mapping[str, Plant], today: Mapping[str, Observation], memory: BenchMemory
) -> BenchJudgement:
    gaps = {
        name: seen.canopy_c - seen.surroundings_c
        for name, seen in today.items()
        if seen.canopy_c is not None and seen.surroundings_c is not None
    }
    references = [gap for name, gap in gaps.items() if plants[name].reference]
    verdicts = {}
    for name in today:
        if name not in gaps or not references:
            verdicts[name] = Verdict(stress="unknown", reason="nothing to compare it with")
            continue
        above = round(gaps[name] - median(references), 1)
        verdicts[name] = Verdict(
            stress="moderate" if above > 2.5 else "none",
            reason=f"{above:+.1f} °C against the references",
            method="reference",
            days=1,
            indices=Indices(above_reference_c=above),
        )
    return BenchJudgement(verdicts, memory, None)
