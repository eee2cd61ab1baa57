"""Puts samples through a bundle, with the calls that the Pi makes."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from edge.core.frames import PlantFrames
from edge.core.verdict import Verdict
from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import Manifest
from edge.stress.models.vote import Ballot, vote, winning_class
from training.dataset import Dataset, Sample
from training.evaluation.metrics import UNKNOWN

Ballots = Mapping[Sample, Ballot]
Predictions = Mapping[Sample, int]


def run_bundle(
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
    by_plant = _by_plant(ballots)
    return {sample: vote(manifest, by_plant[sample.plant], sample.day, days) for sample in ballots}


def predict(manifest: Manifest, ballots: Ballots, days: int) -> dict[Sample, int]:
    """The class that each sample's verdict names, or UNKNOWN."""
    by_plant = _by_plant(ballots)
    won = {s: winning_class(manifest, by_plant[s.plant], s.day, days) for s in ballots}
    return {sample: UNKNOWN if index is None else index for sample, index in won.items()}


def _by_plant(ballots: Ballots) -> dict[str, dict[date, Ballot]]:
    by_plant: dict[str, dict[date, Ballot]] = defaultdict(dict)
    for sample, ballot in ballots.items():
        by_plant[sample.plant][sample.day] = ballot
    return by_plant


def only(manifest: Manifest, ballots: Ballots, names: Collection[str]) -> tuple[Manifest, Ballots]:
    """The manifest and ballots of a bundle that held just these models."""
    models = tuple(model for model in manifest.models if model.name in names)
    return replace(manifest, models=models), {
        sample: replace(ballot, shares={k: v for k, v in ballot.shares.items() if k in names})
        for sample, ballot in ballots.items()
    }
