"""The rolling vote: from each day's ballots to a verdict."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from edge.stress.manifest import Camera, Manifest, Model
from edge.verdict import Verdict

KEPT_EACH_DAY = 0.4  # of a soft vote's weight, so that a watered plant soon reads as well again
# How often a model is wrong however sure it is. Leaves keep their look for days after the water
# changes, so the photo's model must not be able to veto the thermal one.
DOUBT: dict[Camera, float] = {"rgb": 0.2, "thermal": 0.02}
_CAMERA_WORDS: dict[Camera, str] = {"rgb": "photo", "thermal": "thermal"}

Votes = NDArray[np.float64]


class Ballot(Struct, frozen=True, omit_defaults=True):
    """What the models made of one plant on one day."""

    shares: dict[str, tuple[float, ...]] = {}  # by model: a probability for each class
    silent: dict[str, str] = {}  # by model: why it gave none


def vote(manifest: Manifest, ballots: Mapping[date, Ballot], day: date, window: int) -> Verdict:
    today = ballots.get(day, Ballot())
    silences = list(dict.fromkeys(today.silent.values()))
    if not today.shares:
        return Verdict(stress="unknown", reason="; ".join(silences) or "the models saw no picture")
    ages = {(day - when).days: ballot for when, ballot in sorted(ballots.items())}
    cast = {age: ballot for age, ballot in ages.items() if 0 <= age < window and ballot.shares}
    votes = _tally(manifest, manifest.models, cast)
    won = manifest.classes[winner(votes.tolist())]
    return Verdict(
        stress=won.stress,
        reason="; ".join([_who_spoke(manifest, cast), *silences]),
        method="models",
        label=won.label,
        confidence=round(float(votes.max() / votes.sum()), 3),
        days=len(cast),
        votes=dict(zip(manifest.labels, votes.tolist(), strict=True)),
    )


def winner(shares: Sequence[float]) -> int:
    """A tie goes to the more stressed class: a needless look costs less than a dry plant."""
    return max(range(len(shares)), key=lambda index: (shares[index], index))


def _tally(manifest: Manifest, models: Sequence[Model], cast: Mapping[int, Ballot]) -> Votes:
    """`cast` holds the ballots by their age in days."""
    votes = np.zeros(len(manifest.classes))
    for age, ballot in cast.items():
        said = [
            (model, ballot.shares[model.name]) for model in models if model.name in ballot.shares
        ]
        if manifest.vote == "hard":
            for model, shares in said:
                votes[winner(shares)] += model.weight
        elif said:
            votes += KEPT_EACH_DAY**age * _pooled(said)
    return votes.round(2)


def _pooled(said: Sequence[tuple[Model, Sequence[float]]]) -> Votes:
    """One day's P + Q votes, shared out by the product of the models' probabilities."""
    weights = np.array([model.weight for model, _ in said])
    doubt = np.array([[DOUBT[model.camera]] for model, _ in said])
    shares = np.array([shares for _, shares in said])
    softened = (1 - doubt) * shares + doubt / shares.shape[1]
    joint = np.exp(weights / weights.max() @ np.log(softened))
    pooled: Votes = weights.sum() * joint / joint.sum()
    return pooled


def _who_spoke(manifest: Manifest, cast: Mapping[int, Ballot]) -> str:
    says = {}
    for camera, word in _CAMERA_WORDS.items():
        votes = _tally(manifest, [m for m in manifest.models if m.camera == camera], cast)
        if votes.any():
            stress = manifest.classes[winner(votes.tolist())].stress
            says[word] = "no" if stress == "none" else stress
    when = f"over {len(cast)} days" if len(cast) > 1 else "today"
    if len(says) > 1 and len(set(says.values())) == 1:
        return f"the photo and thermal models both see {says['photo']} stress {when}"
    each = (f"the {word} model sees {stress} stress" for word, stress in says.items())
    return f"{' and '.join(each)} {when}"
