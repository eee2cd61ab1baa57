"""What a recipe is given, what it returns, and how that becomes a bundle."""

import hashlib
import importlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from edge import __version__
from edge.core.errors import InputError
from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import Manifest, Model, Provenance
from training.dataset import Dataset, Sample
from training.out_of_distribution import fit_out_of_distribution

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    """It holds no test samples, so a recipe cannot choose anything by them."""

    recipe: str
    dataset: Dataset
    train: list[Sample]
    validation: list[Sample]
    seed: int
    folder: Path  # for checkpoints and large arrays
    options: Mapping[str, str] = field(default_factory=dict)

    def settings(self, kind: type[T]) -> T:
        """The user's --option values, as a Struct of the recipe's own."""
        try:
            return msgspec.convert(self.options, kind, strict=False)
        except msgspec.ValidationError as error:
            known = ", ".join(each.name for each in msgspec.structs.fields(kind))  # type: ignore[arg-type]
            raise InputError(f"--option: {error}. This recipe takes: {known}") from error


@dataclass(frozen=True)
class Trained:
    models: tuple[Model, ...]
    vote: Literal["hard", "soft"]
    files: Mapping[str, bytes]  # int8 TFLite, by the names that the models give
    float_files: Mapping[str, bytes]  # the same networks before quantising, for the int8 gate


Recipe = Callable[[Job], Trained]


def train_bundles(job: Job) -> tuple[Bundle, Bundle]:
    """The int8 bundle and its float twin. No gate has seen them yet."""
    recipe: Recipe = importlib.import_module(f"training.recipes.{job.recipe}").train
    job.folder.mkdir(parents=True, exist_ok=True)
    trained = recipe(job)
    used = job.train + job.validation
    manifest = Manifest(
        classes=job.dataset.classes,
        models=trained.models,
        vote=trained.vote,
        ood_checks=fit_out_of_distribution(
            used, {"rgb", *(model.camera for model in trained.models)}
        ),
        sha256={},
        provenance=Provenance(
            recipe=job.recipe,
            options=dict(job.options),
            seed=job.seed,
            software=f"edge-capture {__version__}",
            recordings=job.dataset.recordings,
            simulated=job.dataset.simulated,
            learned_from=tuple(sorted({sample.unit for sample in used})),
            plant_days=len(used),
            data_sha256=job.dataset.sha256,
        ),
    )
    return _with_checksums(manifest, trained.files), _with_checksums(manifest, trained.float_files)


def _with_checksums(manifest: Manifest, files: Mapping[str, bytes]) -> Bundle:
    sha256 = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    return Bundle(msgspec.structs.replace(manifest, sha256=sha256), files)
