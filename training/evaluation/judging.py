"""Puts samples through a bundle, with the calls that the Pi makes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from edge.frames import PlantFrames
from edge.stress.bundle import Bundle
from edge.stress.manifest import Manifest
from edge.stress.vote import Ballot, vote
from edge.verdict import Verdict
from training.dataset import Dataset, Sample
from training.evaluation.metrics import UNKNOWN

Ballots = Mapping[Sample, Ballot]
Guesses = Mapping[Sample, int]


def judge(
    bundle: Bundle,
    dataset: Dataset,
    samples: Sequence[Sample],
    frames_of: Callable[[Sample], PlantFrames] = Sample.frames,
) -> dict[Sample, Ballot]:
    ballots = {}
    encoded: dict[Sample, bytes] = {}
    for sample in samples:
        encoded = {
            day: encoded.get(day) or bundle.encode(day.observation, frames_of(day))
            for day in dataset.history(sample, bundle.history_days)
        }
        ballots[sample] = bundle.classify({each.day: stored for each, stored in encoded.items()})
    return ballots


def verdicts(manifest: Manifest, ballots: Ballots, days: int) -> dict[Sample, Verdict]:
    """Each sample's verdict, from a vote over the last days."""
    by_plant: dict[str, dict[date, Ballot]] = defaultdict(dict)
    for sample, ballot in ballots.items():
        by_plant[sample.plant][sample.day] = ballot
    return {sample: vote(manifest, by_plant[sample.plant], sample.day, days) for sample in ballots}


def guesses(manifest: Manifest, ballots: Ballots, days: int) -> dict[Sample, int]:
    """The class that each sample's verdict names, or UNKNOWN."""
    return {
        sample: UNKNOWN if verdict.label is None else manifest.labels.index(verdict.label)
        for sample, verdict in verdicts(manifest, ballots, days).items()
    }


def only(manifest: Manifest, ballots: Ballots, names: Collection[str]) -> tuple[Manifest, Ballots]:
    """The manifest and ballots of a bundle that held just these models."""
    models = tuple(model for model in manifest.models if model.name in names)
    return replace(manifest, models=models), {
        sample: replace(ballot, shares={k: v for k, v in ballot.shares.items() if k in names})
        for sample, ballot in ballots.items()
    }
