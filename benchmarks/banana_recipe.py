"""The banana recipe on the paper-sized simulated trial, as the default recipe's rival.

edge-train simulate TRIAL --seed 1
python -m benchmarks.banana_recipe TRIAL WORK [KEY=VALUE ...]

It has the split of `edge-train fit`, but no gate can withhold its figures. WORK gets the
checkpoints, so a second run goes on from the first, and the report.
"""

import sys
from pathlib import Path

from training.evaluation.held_out import evaluate
from training.evaluation.report import write_evaluation
from training.loading import load_dataset
from training.recipe import Job, train_bundles
from training.split import split_samples

SEED = 0
# Reduced, as an epoch at the published 384x288 takes minutes on a CPU.
OPTIONS = {"rgb_size": "96x72", "thermal_size": "48x36", "bfloat16": "true", "patience": "50"}


def main(trial: str, work: str, *changes: str) -> None:
    dataset = load_dataset([Path(trial)], Path(work))
    split = split_samples(dataset.samples, SEED)
    options = OPTIONS | dict(change.split("=") for change in changes)
    job = Job("banana", dataset, split.train, split.validation, SEED, Path(work), options)
    bundle, _ = train_bundles(job)
    evaluation = evaluate(bundle, dataset, split)
    write_evaluation(Path(work), evaluation)
    print(*evaluation.headlines(), sep="\n")
    print("Votes:", {model.name: model.weight for model in bundle.manifest.models})
    for table in "models", "baselines":
        for name, score in evaluation.tables[table].rows["accuracy"].items():
            print(f"{name}: {score.value:.1%} ({score.low:.0%} to {score.high:.0%})")


if __name__ == "__main__":
    main(*sys.argv[1:])
