"""The evaluation of one bundle on plants that it has never seen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator

from edge.config.rig import DEFAULT_RIG, Config
from edge.core.errors import InputError
from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import Manifest
from training.dataset import Dataset, Sample
from training.evaluation import reliability, tables
from training.evaluation.baselines import temperature_baselines
from training.evaluation.inference import Ballots, Predictions, predict, run_bundle, verdicts
from training.evaluation.metrics import UNKNOWN, confusion
from training.evaluation.results import Evaluation, Table
from training.split import Split

VOTE_DAYS = Config(rig=DEFAULT_RIG).vote_days
BASELINE_FOLDS = 20


def evaluate(
    bundle: Bundle, dataset: Dataset, split: Split, ballots: Ballots | None = None
) -> Evaluation:
    """`ballots` are the bundle's on the test samples, for a caller that already has them."""
    if not any(sample.treated for sample in split.test):
        raise InputError("no test plant was seen under treatment: check 'from' in labels.csv")
    manifest, labels = bundle.manifest, bundle.manifest.labels
    ballots = ballots or run_bundle(bundle, dataset, split.test)
    votes, longest = by_vote(manifest, ballots), max(_vote_days(ballots))
    final = votes[tables.days_name(longest)]
    baselines = _baselines(split)

    found = {"scores": tables.scores(votes, len(labels))}
    found["models"] = Table(
        "Each network alone",
        "One day's answer with no vote, as in the banana paper's Table 1.",
        {"accuracy": tables.each_model(manifest, ballots)},
    )
    if baselines:
        found["baselines"] = Table(
            "Temperature alone",
            "The class whose mean temperature that day, over other plants, lies nearest.",
            {"accuracy": tables.accuracies(baselines)},
        )
    found["vote_length"], found["first_against_rest"] = tables.vote_lengths(manifest, ballots)
    if len(votes) > 1:
        methods = {f"vote of {name}": predicted for name, predicted in votes.items()} | baselines
        found["by_day"] = tables.by_day(dataset, methods, "Accuracy on each day")
        classes = {
            label: {sample: pred for sample, pred in final.items() if sample.treatment == index}
            for index, label in enumerate(labels)
        }
        found["class_by_day"] = tables.by_day(dataset, classes, "Each class on each day")
    else:
        del found["vote_length"]  # it would only repeat the scores

    scored, voted = tables.treated(final), verdicts(manifest, ballots, longest)
    counts = confusion([sample.label for sample in scored], [*scored.values()], len(labels))
    reasons = Counter(voted[sample].reason for sample in scored if scored[sample] == UNKNOWN)
    return Evaluation(
        recipe=manifest.provenance.recipe,
        bundle=bundle.id,
        recordings=dataset.recordings,
        simulated=dataset.simulated,
        classes=labels,
        tested_on=sorted({sample.unit for sample in split.test}),
        vote_days=longest,
        tables=found,
        confusion=counts.astype(int).tolist(),
        unknown_reasons=dict(reasons.most_common()),
        calibration=reliability.calibration(voted, labels),
        onsets=reliability.onsets(voted, manifest.classes),
    )


def by_vote(manifest: Manifest, ballots: Ballots) -> dict[str, Predictions]:
    return {tables.days_name(n): predict(manifest, ballots, n) for n in _vote_days(ballots)}


def _vote_days(samples: Collection[Sample]) -> tuple[int, ...]:
    """The votes worth showing: there is nothing to roll over where each plant is seen once."""
    return (1, 3, VOTE_DAYS) if len({sample.plant for sample in samples}) < len(samples) else (1,)


def _baselines(split: Split) -> dict[str, Predictions]:
    found: dict[str, dict[Sample, int]] = defaultdict(dict)
    for others, samples in _with_others(split):
        known = [(sample.observation, sample.treatment) for sample in others]
        for name, each in temperature_baselines(known, [s.observation for s in samples]).items():
            for sample, pred in zip(samples, each, strict=True):
                found[name][sample] = UNKNOWN if pred is None else pred
    return {name: each for name, each in found.items() if set(each.values()) != {UNKNOWN}}


def _with_others(split: Split) -> Iterator[tuple[list[Sample], list[Sample]]]:
    """The samples that give the class means, and the test samples that are held against them.

    The means come from the training plants or, in a new recording, from its other folds.
    """
    for recording in sorted({sample.morning[0] for sample in split.test}):
        test = [sample for sample in split.test if sample.morning[0] == recording]
        if learned := [s for s in split.train + split.validation if s.morning[0] == recording]:
            yield learned, test
            continue
        units = sorted({sample.unit for sample in test})
        for held in (set(units[n::BASELINE_FOLDS]) for n in range(min(BASELINE_FOLDS, len(units)))):
            yield [s for s in test if s.unit not in held], [s for s in test if s.unit in held]
