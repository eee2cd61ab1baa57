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
from training.evaluation.held_out import by_vote
from training.evaluation.judging import guesses, judge
from training.evaluation.lab import Lab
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
    lab: Lab,
    bundle: Bundle,
    test: Sequence[Sample],
    count: int,
    repeats: int,
) -> Iterator[Tables]:
    """The quickest first. `bundle` is tested on `test`; the lab trains and splits for itself."""
    photos = any(sample.observation.has_photo for sample in test)
    if not photos and (needy := {"noise", "rivals", "sessions"}.intersection(names)):
        note(f"Left out, as there are no photos: {', '.join(sorted(needy))}")
    if "noise" in names and photos:
        yield noise(bundle, lab.dataset, test)
    if "later-days" in names:
        yield later_days(lab)
    if "folds" in names:
        yield folds(lab, count, repeats)
    if "banana" in names or "rivals" in names:
        yield banana(lab, RIVALS if "rivals" in names and photos else ())
    if "sessions" in names and photos:
        yield sessions(lab)


def folds(lab: Lab, count: int, repeats: int) -> Tables:
    pooled: dict[str, dict[Sample, int]] = defaultdict(dict)
    for repeat in range(repeats):
        parts = divide(lab.dataset.samples, [1 / count] * count, lab.seed + repeat)
        for number, test in enumerate(filter(None, parts), 1):
            rest = [sample for part in parts if part is not test for sample in part]
            train, validation = divide(rest, (0.8, 0.2), lab.seed + repeat)
            name = f"Repeat {repeat + 1}, fold {number} of {count}"
            tested = lab.tested(name, Split(train, validation, test), lab.recipe)
            for vote, guessed in by_vote(*tested).items():
                # Copies, as each repeat judges the same samples again.
                pooled[vote] |= {dataclasses.replace(s): guess for s, guess in guessed.items()}
    rows = tables.scores(pooled, len(lab.dataset.classes)).rows
    text = (
        f"The {lab.recipe} recipe in {repeats} x {count} stratified folds that keep plants whole."
    )
    return {"folds": Table("Repeated folds", text, rows)}


def later_days(lab: Lab) -> Tables:
    days = sorted({sample.day for sample in lab.dataset.samples if sample.treated})
    last = days[max(0, 2 * len(days) // 3 - 1)]

    def early(samples: Sequence[Sample]) -> list[Sample]:
        return [sample for sample in samples if sample.day <= last]

    split = Split(early(lab.split.train), early(lab.split.validation), lab.split.test)
    if not (split.train and split.validation and any(s.day > last for s in split.test)):
        note("Later days: left out, as the recordings do not have both early and late days")
        return {}
    seen = dataclasses.replace(lab.dataset, samples=early(lab.dataset.samples))
    trainings = {
        f"trained up to {last}": lab.tested("Early days", split, lab.recipe, seen=seen),
        "trained on every day": lab.tested("Every day", lab.split, lab.recipe),
    }
    rows = {
        name: tables.accuracies(
            {
                vote: {sample: guess for sample, guess in guessed.items() if sample.day > last}
                for vote, guessed in by_vote(*tested).items()
            }
        )
        for name, tested in trainings.items()
    }
    text = f"The {lab.recipe} recipe's accuracy on test plants after {last}."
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

    trusting = Bundle(replace(bundle.manifest, familiar={}), bundle.files)
    runs = {
        "clean": judge(bundle, dataset, test),
        "noisy, as on the Pi": judge(bundle, dataset, test, noisy),
        "noisy, never abstaining": judge(trusting, dataset, test, noisy),
    }
    rows = {}
    for name, ballots in runs.items():
        votes = by_vote(bundle.manifest, ballots)
        unknown = tables.accuracy(tables.treated(votes[tables.days_name(1)]), tables.is_unknown)
        rows[name] = tables.accuracies(votes) | {"unknown": unknown}
    text = "Gaussian noise of 15 % of full scale is added to the photos after they are segmented."
    return {"noise": Table("Noise", text, rows)}


def sessions(lab: Lab) -> Tables:
    longest = max((days[-1].day - days[0].day).days + 1 for days in lab.dataset.by_plant.values())
    columns = {}
    for count in sorted({min(count, longest) for count in SESSIONS}):
        changes = {"net": "lstm", "sessions": str(count)}
        tested = lab.tested("Sessions", lab.split, "chickpea", changes, shared_work=True)
        columns[str(count)] = guesses(*tested, 1)
    rows = tables.scores(columns, len(lab.dataset.classes)).rows
    wanted = {name: row for name, row in rows.items() if name.startswith(("accuracy", "macro"))}
    text = "The chickpea recipe's CNN-LSTM, trained for each number of sessions, with no vote."
    return {"sessions": Table("Sessions ablation", text, wanted)}


def banana(lab: Lab, rivals: Sequence[str]) -> Tables:
    """Tables 1 to 3. `rivals` are pre-trained networks to try in the RGB net's place."""
    rows: dict[str, Row] = {"plain": {}, "augmented": {}, "triplets, augmented": {}}
    found = {}
    for rival in [None, *rivals]:
        for augment, kinds in ("false", "single"), ("true", "both"):
            changes = {"augment": augment, "rgb": kinds, "thermal": "none" if rival else kinds}
            changes |= {"net": rival} if rival else {}
            tested = lab.tested("Table 1", lab.split, "banana", changes)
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
