"""The rolling vote: from each day's ballots to a verdict."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from msgspec import Struct

from edge.core.verdict import Verdict
from edge.stress.models.manifest import Camera, Manifest, Model

DAILY_DECAY = 0.4  # the weight that a soft vote keeps each day, so a recovery soon shows
# The weight of a uniform prior in each model's probabilities. Leaves keep their look for days
# after the water changes, so the photo's model must not be able to veto the thermal one.
SMOOTHING: dict[Camera, float] = {"rgb": 0.2, "thermal": 0.02}
_CAMERA_WORDS: dict[Camera, str] = {"rgb": "photo", "thermal": "thermal"}


class Ballot(Struct, frozen=True, omit_defaults=True):
    """What the models made of one plant on one day."""

    shares: dict[str, tuple[float, ...]] = {}  # by model: a probability for each class
    silent: dict[str, str] = {}  # by model: why it abstained


def vote(manifest: Manifest, ballots: Mapping[date, Ballot], day: date, window: int) -> Verdict:
    today = ballots.get(day, Ballot())
    reasons = list(dict.fromkeys(today.silent.values()))
    if not today.shares:
        return Verdict(stress="unknown", reason="; ".join(reasons) or "the models saw no picture")
    cast = _cast(ballots, day, window)
    votes = _tally(manifest, manifest.models, cast)
    won = manifest.classes[winner(votes)]
    return Verdict(
        stress=won.stress,
        reason="; ".join([_describe_votes(manifest, cast), *reasons]),
        method="models",
        label=won.label,
        confidence=round(max(votes) / sum(votes), 3),
        days=len(cast),
        votes=dict(zip(manifest.labels, votes, strict=True)),
    )


def winning_class(
    manifest: Manifest, ballots: Mapping[date, Ballot], day: date, window: int
) -> int | None:
    """The class that `vote` names, without the work of putting it into words."""
    cast = _cast(ballots, day, window)
    return winner(_tally(manifest, manifest.models, cast)) if 0 in cast else None


def winner(shares: Sequence[float]) -> int:
    """A tie goes to the more stressed class: a needless look costs less than a dry plant."""
    return max(range(len(shares)), key=lambda index: (shares[index], index))


def _cast(ballots: Mapping[date, Ballot], day: date, window: int) -> dict[int, Ballot]:
    """The window's ballots that hold a vote, by their age in days, oldest first."""
    by_age = ((age, ballots.get(day - timedelta(age))) for age in reversed(range(window)))
    return {age: ballot for age, ballot in by_age if ballot and ballot.shares}


def _tally(manifest: Manifest, models: Sequence[Model], cast: Mapping[int, Ballot]) -> list[float]:
    votes = [0.0] * len(manifest.classes)
    for age, ballot in cast.items():
        outputs = [
            (each, ballot.shares[each.name]) for each in models if each.name in ballot.shares
        ]
        if manifest.vote == "hard":
            for model, shares in outputs:
                votes[winner(shares)] += model.weight
        elif outputs:
            for index, pooled in enumerate(_pooled(outputs)):
                votes[index] += DAILY_DECAY**age * pooled
    return [round(each, 2) for each in votes]


def _pooled(outputs: Sequence[tuple[Model, Sequence[float]]]) -> list[float]:
    """One day's P + Q votes, shared out by the product of the models' probabilities."""
    weights = [model.weight for model, _ in outputs]
    joint = [1.0] * len(outputs[0][1])
    for model, shares in outputs:
        smoothing, power = SMOOTHING[model.camera], model.weight / max(weights)
        for index, share in enumerate(shares):
            joint[index] *= ((1 - smoothing) * share + smoothing / len(shares)) ** power
    scale = sum(weights) / sum(joint)
    return [scale * each for each in joint]


def _describe_votes(manifest: Manifest, cast: Mapping[int, Ballot]) -> str:
    levels = {}
    for camera, word in _CAMERA_WORDS.items():
        votes = _tally(manifest, [m for m in manifest.models if m.camera == camera], cast)
        if any(votes):
            stress = manifest.classes[winner(votes)].stress
            levels[word] = "no" if stress == "none" else stress
    when = f"over {len(cast)} days" if len(cast) > 1 else "today"
    if len(levels) > 1 and len(set(levels.values())) == 1:
        return f"the photo and thermal models both see {levels['photo']} stress {when}"
    each = (f"the {word} model sees {stress} stress" for word, stress in levels.items())
    return f"{' and '.join(each)} {when}"
