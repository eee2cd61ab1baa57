"""One whole fit: split, train, evaluate, and write the bundle if every gate passes."""

import hashlib
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec.structs import replace

from edge.core.terminal import note
from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import MANIFEST_NAME
from training import gates
from training.controls import run_controls
from training.dataset import Dataset
from training.evaluation.held_out import evaluate
from training.evaluation.inference import predict, run_bundle
from training.evaluation.report import write_evaluation
from training.evaluation.results import Evaluation
from training.evaluation.tables import treated
from training.export import unsupported_operators
from training.recipe import Job, train_bundles
from training.split import Split, split_samples


def fit(
    dataset: Dataset, out: Path, cache: Path, recipe: str, options: Mapping[str, str], seed: int
) -> Evaluation:
    """Write the evaluation to `out`, and the bundle too unless a gate failed."""
    split = split_samples(dataset.samples, seed)
    sizes = {name: len({s.unit for s in part}) for name, part in vars(split).items()}
    note("Plants or groups: " + ", ".join(f"{count} to {name}" for name, count in sizes.items()))
    # Checkpoints are found again only by the very same job.
    job_id = hashlib.sha256(repr((dataset.sha256, recipe, options, seed)).encode()).hexdigest()
    job = Job(recipe, dataset, split.train, split.validation, seed, cache / job_id[:16], options)
    bundle, float_bundle = train_bundles(job)

    note("Testing the exported files")
    evaluation = replace(
        _evaluate_with_gates(bundle, float_bundle, dataset, split, seed),
        training={"seed": seed, **sizes, "bytes": sum(map(len, bundle.files.values()))},
    )
    write_evaluation(out, evaluation)
    if not evaluation.failed_gates:
        write_bundle(out, bundle)
    shutil.rmtree(job.folder)
    return evaluation


def _evaluate_with_gates(
    bundle: Bundle, float_bundle: Bundle, dataset: Dataset, split: Split, seed: int
) -> Evaluation:
    ballots, float_ballots = (run_bundle(b, dataset, split.test) for b in (bundle, float_bundle))
    evaluation = evaluate(bundle, dataset, split, ballots)
    final, float_final = (
        treated(predict(bundle.manifest, cast, evaluation.vote_days))
        for cast in (ballots, float_ballots)
    )
    controls = run_controls(dataset, seed)
    results = [
        gates.chance_gate(final, len(dataset.classes)),
        gates.pre_treatment_gate(final, controls),
        gates.int8_gate(final, float_final),
        gates.operator_gate({name: unsupported_operators(f) for name, f in bundle.files.items()}),
    ]
    failed = [gate.name for gate in results if not gate.passed]
    return replace(evaluation, controls=controls, gates=results, failed_gates=failed)


def write_bundle(folder: Path, bundle: Bundle) -> None:
    """The manifest goes last: until it is there, the checksums refuse a half-written bundle."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in bundle.files.items():
        (folder / name).write_bytes(content)
    text = msgspec.json.format(msgspec.json.encode(bundle.manifest), indent=1)
    (folder / MANIFEST_NAME).write_bytes(text + b"\n")
