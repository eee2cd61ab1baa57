"""Tables of scores. Only days under treatment are scored, and an unknown verdict is wrong."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import product

from edge.stress.models.manifest import Manifest
from training.dataset import Dataset, Sample, days_since_first
from training.evaluation import metrics
from training.evaluation.inference import Ballots, Predictions, only, predict
from training.evaluation.metrics import UNKNOWN, Estimate
from training.evaluation.results import Row, Table

LONGEST_VOTE = 17  # the banana paper's
ALL_MODELS = "whole vote"

MACRO_SCORES = {
    "macro sensitivity": metrics.macro_sensitivity,
    "macro specificity": metrics.macro_specificity,
    "macro precision": metrics.macro_precision,
    "quadratic kappa": metrics.quadratic_kappa,
}

Hit = Callable[[int, int], bool]  # of the true class and the prediction


def right_class(truth: int, pred: int) -> bool:
    return truth == pred


def right_side(truth: int, pred: int) -> bool:
    """The first class against all the others."""
    return pred != UNKNOWN and (truth == 0) == (pred == 0)


def is_unknown(_: int, pred: int) -> bool:
    return pred == UNKNOWN


def treated(predicted: Predictions) -> Predictions:
    return {sample: pred for sample, pred in predicted.items() if sample.treated}


def accuracy(predicted: Predictions, hit: Hit = right_class) -> Estimate:
    hits = [hit(sample.label, pred) for sample, pred in predicted.items()]
    return metrics.share(hits, [sample.unit for sample in predicted])


def accuracies(columns: Mapping[str, Predictions], hit: Hit = right_class) -> Row:
    scored = {name: treated(predicted) for name, predicted in columns.items()}
    return {name: accuracy(predicted, hit) for name, predicted in scored.items() if predicted}


def days_name(days: int) -> str:
    return "1 day" if days == 1 else f"{days} days"


def scores(by_vote: Mapping[str, Predictions], classes: int) -> Table:
    rows: dict[str, Row] = defaultdict(dict)
    for column, predicted in by_vote.items():
        scored = treated(predicted)
        truth, units = [s.label for s in scored], [s.unit for s in scored]
        rows["accuracy"][column] = accuracy(scored)
        for name, score in MACRO_SCORES.items():
            rows[name][column] = metrics.resampled(score, truth, [*scored.values()], units, classes)
        rows["unknown"][column] = accuracy(scored, is_unknown)
        if before := {s: pred for s, pred in predicted.items() if not s.treated}:
            rows["unstressed before treatment"][column] = accuracy(before)
    note = (
        "By the length of the vote. Kappa leaves out unknown verdicts; accuracy counts them wrong."
    )
    return Table("Scores", note, dict(rows))


def each_model(manifest: Manifest, ballots: Ballots) -> Row:
    return accuracies(
        {m.name: predict(*only(manifest, ballots, [m.name]), 1) for m in manifest.models}
    )


def vote_lengths(
    manifest: Manifest, ballots: Ballots, with_all: bool = True
) -> tuple[Table, Table]:
    """The banana paper's Tables 2 and 3."""
    age = days_since_first(ballots)
    lengths = range(1, min(LONGEST_VOTE, 1 + max(age.values())) + 1)
    classes, sides = {}, {}
    for name, models in _voters(manifest, with_all).items():
        voters = only(manifest, ballots, models)
        columns = {
            str(days): {s: pred for s, pred in predict(*voters, days).items() if age[s] >= days - 1}
            for days in lengths
        }
        classes[name], sides[name] = accuracies(columns), accuracies(columns, right_side)
    note = (
        "A column of N days scores the days that have N behind them, so long votes are late ones."
    )
    return (
        Table("Accuracy by the days in the vote", f"The banana paper's Table 2. {note}", classes),
        Table(f"{manifest.labels[0]} against the rest", "The banana paper's Table 3.", sides),
    )


def _voters(manifest: Manifest, with_all: bool) -> dict[str, tuple[str, ...]]:
    """Each model alone, each RGB model with each thermal one, and all together."""
    names = tuple(model.name for model in manifest.models)
    rgb = [model.name for model in manifest.models if model.camera == "rgb"]
    groups = [*zip(names), *product(rgb, [name for name in names if name not in rgb])]
    voters = {" + ".join(group): group for group in groups if set(group) != set(names)}
    return {**voters, ALL_MODELS: names} if with_all else voters


def by_day(dataset: Dataset, methods: Mapping[str, Predictions], title: str) -> Table:
    age = days_since_first(dataset.samples, of=lambda sample: sample.morning[0])
    rows = {}
    for name, predicted in methods.items():
        days: dict[int, dict[Sample, int]] = defaultdict(dict)
        for sample, pred in predicted.items():
            days[age[sample] + 1][sample] = pred
        rows[name] = accuracies({str(day): days[day] for day in sorted(days)})
    return Table(title, "Day 1 is the first day of the recording.", rows)
