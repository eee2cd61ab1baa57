"""The rolling vote: from each day's ballots to a verdict."""

from collections.abc import Mapping
from datetime import date

import numpy as np
from msgspec import Struct

from edge.stress.manifest import Manifest
from edge.verdict import Verdict


class Ballot(Struct, frozen=True, omit_defaults=True):
    """What the models made of one plant on one day."""

    shares: dict[str, tuple[float, ...]] = {}  # by model: a probability for each class
    silent: dict[str, str] = {}  # by model: why it gave none


def vote(manifest: Manifest, ballots: Mapping[date, Ballot], day: date, window: int) -> Verdict:
    today = ballots.get(day, Ballot())
    if not today.shares:
        why = "; ".join(dict.fromkeys(today.silent.values()))
        return Verdict(stress="unknown", reason=why or "the models saw no picture")
    cast = [ballots[d] for d in sorted(ballots) if 0 <= (day - d).days < window]
    cast = [ballot for ballot in cast if ballot.shares]
    votes = np.zeros(len(manifest.classes))
    for ballot in cast:
        for model in manifest.models:
            if model.name in ballot.shares:
                votes[winner(ballot.shares[model.name])] += model.weight
    won = manifest.classes[winner(tuple(votes))]
    return Verdict(
        stress=won.stress,
        reason=f"voted by {' and '.join(today.shares)}",
        method="models",
        label=won.label,
        confidence=round(float(votes.max() / votes.sum()), 2),
        days=len(cast),
        votes=dict(zip(manifest.labels, votes.tolist(), strict=True)),
    )


def winner(shares: tuple[float, ...]) -> int:
    """A tie goes to the more stressed class: a needless look costs less than a dry plant."""
    return max(range(len(shares)), key=lambda index: (shares[index], index))
