"""The parts of both papers' evaluations that need many trainings, or changed pictures."""

import dataclasses
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import cv2
import numpy as np
from msgspec.structs import replace

from edge.core.frames import PlantFrames
from edge.core.terminal import note
from edge.stress.models.bundle import Bundle
from training.dataset import Dataset, Sample
from training.evaluation import tables
from training.evaluation.experiments import ExperimentRunner
from training.evaluation.held_out import by_vote
from training.evaluation.inference import predict, run_bundle
from training.evaluation.results import Row, Table
from training.recipes.paper_inputs import NOISE
from training.split import Split, divide

Tables = dict[str, Table]

SESSIONS = (1, 2, 4, 8, 16, 32)
RIVALS = ("mobilenet", "inception")  # Inception-V3 stands in for its forerunner, GoogLeNet
_ROW_BY_AUGMENT = {"false": "plain", "true": "augmented"}
_NOISE_GRAIN = (224, 224)  # the size of the chickpea paper's pictures


def run_studies(
    names: Collection[str],
    runner: ExperimentRunner,
    bundle: Bundle,
    test: Sequence[Sample],
    count: int,
    repeats: int,
) -> Iterator[Tables]:
    """The quickest first. `bundle` is tested on `test`; the runner trains and splits for itself."""
    photos = any(sample.observation.has_photo for sample in test)
    if not photos and (skipped := {"noise", "rivals", "sessions"}.intersection(names)):
        note(f"Left out, as there are no photos: {', '.join(sorted(skipped))}")
    if "noise" in names and photos:
        yield noise(bundle, runner.dataset, test)
    if "later-days" in names:
        yield later_days(runner)
    if "folds" in names:
        yield folds(runner, count, repeats)
    if "banana" in names or "rivals" in names:
        yield banana(runner, RIVALS if "rivals" in names and photos else ())
    if "sessions" in names and photos:
        yield sessions(runner)


def folds(runner: ExperimentRunner, count: int, repeats: int) -> Tables:
    pooled: dict[str, dict[Sample, int]] = defaultdict(dict)
    for repeat in range(repeats):
        parts = divide(runner.dataset.samples, [1 / count] * count, runner.seed + repeat)
        for number, test in enumerate(filter(None, parts), 1):
            rest = [sample for part in parts if part is not test for sample in part]
            train, validation = divide(rest, (0.8, 0.2), runner.seed + repeat)
            name = f"Repeat {repeat + 1}, fold {number} of {count}"
            tested = runner.run(name, Split(train, validation, test), runner.recipe)
            for vote, predicted in by_vote(*tested).items():
                # Copies, as each repeat judges the same samples again.
                pooled[vote] |= {dataclasses.replace(s): pred for s, pred in predicted.items()}
    rows = tables.scores(pooled, len(runner.dataset.classes)).rows
    text = (
        f"The {runner.recipe} recipe in {repeats} x {count} stratified folds "
        "that keep plants whole."
    )
    return {"folds": Table("Repeated folds", text, rows)}


def later_days(runner: ExperimentRunner) -> Tables:
    days = sorted({sample.day for sample in runner.dataset.samples if sample.treated})
    last = days[max(0, 2 * len(days) // 3 - 1)]

    def early(samples: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in samples if sample.day <= last]

    split = Split(early(runner.split.train), early(runner.split.validation), runner.split.test)
    if not (split.train and split.validation and any(s.day > last for s in split.test)):
        note("Later days: left out, as the recordings do not have both early and late days")
        return {}
    seen = dataclasses.replace(runner.dataset, samples=early(runner.dataset.samples))
    trainings = {
        f"trained up to {last}": runner.run("Early days", split, runner.recipe, seen=seen),
        "trained on every day": runner.run("Every day", runner.split, runner.recipe),
    }
    rows = {
        name: tables.accuracies(
            {
                vote: {sample: pred for sample, pred in predicted.items() if sample.day > last}
                for vote, predicted in by_vote(*tested).items()
            }
        )
        for name, tested in trainings.items()
    }
    text = f"The {runner.recipe} recipe's accuracy on test plants after {last}."
    return {"later_days": Table("Days later than any trained on", text, rows)}


def noise(bundle: Bundle, dataset: Dataset, test: Sequence[Sample]) -> Tables:
    random = np.random.default_rng(0)

    def noisy(sample: Sample) -> PlantFrames:
        frames = sample.frames()
        if frames.photo is None:
            return frames
        # Finer noise would average away as the photo is reduced, and flatter the models.
        grain = NOISE * random.standard_normal((*_NOISE_GRAIN, 3), np.float32)
        field = cv2.resize(grain, frames.photo.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        photo = np.rint(frames.photo + field).clip(0, 255).astype(np.uint8)
        return dataclasses.replace(frames, photo=photo)

    unchecked = Bundle(replace(bundle.manifest, ood_checks={}), bundle.files)
    runs = {
        "clean": run_bundle(bundle, dataset, test),
        "noisy, as on the Pi": run_bundle(bundle, dataset, test, noisy),
        "noisy, never abstaining": run_bundle(unchecked, dataset, test, noisy),
    }
    rows = {}
    for name, ballots in runs.items():
        votes = by_vote(bundle.manifest, ballots)
        unknown = tables.accuracy(tables.treated(votes[tables.days_name(1)]), tables.is_unknown)
        rows[name] = tables.accuracies(votes) | {"unknown": unknown}
    text = "Gaussian noise of 15 % of full scale is added to the photos after they are segmented."
    return {"noise": Table("Noise", text, rows)}


def sessions(runner: ExperimentRunner) -> Tables:
    plants = runner.dataset.by_plant.values()
    longest = max((days[-1].day - days[0].day).days + 1 for days in plants)
    columns = {}
    for count in sorted({min(count, longest) for count in SESSIONS}):
        changes = {"net": "lstm", "sessions": str(count)}
        tested = runner.run("Sessions", runner.split, "chickpea", changes, shared_work=True)
        columns[str(count)] = predict(*tested, 1)
    rows = tables.scores(columns, len(runner.dataset.classes)).rows
    wanted = {name: row for name, row in rows.items() if name.startswith(("accuracy", "macro"))}
    text = "The chickpea recipe's CNN-LSTM, trained for each number of sessions, with no vote."
    return {"sessions": Table("Sessions ablation", text, wanted)}


def banana(runner: ExperimentRunner, rivals: Sequence[str]) -> Tables:
    """Tables 1 to 3. `rivals` are pre-trained networks to try in the RGB net's place."""
    rows: dict[str, Row] = {"plain": {}, "augmented": {}, "triplets, augmented": {}}
    found = {}
    for rival in [None, *rivals]:
        for augment, kinds in ("false", "single"), ("true", "both"):
            changes = {"augment": augment, "rgb": kinds, "thermal": "none" if rival else kinds}
            changes |= {"net": rival} if rival else {}
            tested = runner.run("Table 1", runner.split, "banana", changes)
            for model, score in tables.each_model(*tested).items():
                camera, kind = model.split("_")
                row = "triplets, augmented" if kind == "triplet" else _ROW_BY_AUGMENT[augment]
                rows[row][f"{rival or 'shallow'} {camera}"] = score
        if not rival:
            lengths, sides = tables.vote_lengths(*tested, with_all=False)
            found["banana_vote_length"] = replace(lengths, title=f"Banana recipe: {lengths.title}")
            found["banana_first_against_rest"] = replace(
                sides, title=f"Banana recipe: {sides.title}"
            )
    text = "The banana paper's Table 1: one day's answer with no vote."
    return {"banana_networks": Table("Banana recipe: each network", text, rows), **found}
