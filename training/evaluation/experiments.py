"""Trains the many bundles of `edge-train evaluate --full`, and keeps each for a resumed run."""

import hashlib
import importlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from edge.core.terminal import note
from edge.stress.models.bundle_files import load_bundle
from edge.stress.models.manifest import MANIFEST_NAME, Manifest
from training.dataset import Dataset
from training.evaluation.inference import Ballots, run_bundle
from training.fit import write_bundle
from training.recipe import Job, train_bundles
from training.split import Split, split_samples

_NO_CHANGES: Mapping[str, str] = {}


@dataclass(frozen=True)
class ExperimentRunner:
    dataset: Dataset
    recipe: str  # of the bundle under study
    options: Mapping[str, Mapping[str, str]]  # by recipe
    seed: int
    cache: Path

    def __post_init__(self) -> None:
        # A mistyped option must fail now, not hours later when its recipe's turn comes.
        for recipe, options in self.options.items():
            job = Job(recipe, self.dataset, [], [], self.seed, self.cache, options)
            job.settings(importlib.import_module(f"training.recipes.{recipe}").Settings)

    @cached_property
    def split(self) -> Split:
        return split_samples(self.dataset.samples, self.seed)

    def facts(self) -> dict[str, str]:
        """For the report, so that a reduced study cannot pass for the published one."""
        return {
            f"{recipe} options": " ".join(f"{key}={value}" for key, value in options.items())
            for recipe, options in self.options.items()
        }

    def run(
        self,
        name: str,
        split: Split,
        recipe: str,
        changes: Mapping[str, str] = _NO_CHANGES,
        *,
        seen: Dataset | None = None,
        shared_work: bool = False,
    ) -> tuple[Manifest, Ballots]:
        """Train on `seen` (by default everything), and run it on the split's test samples.

        With `shared_work`, trainings of one name keep one folder for what they all compute.
        """
        note(" ".join([f"{name}: {recipe}", *(f"{key}={value}" for key, value in changes.items())]))
        options = {**self.options.get(recipe, {}), **changes}
        kept = self._folder("bundle", name, recipe, options)
        if not (kept / MANIFEST_NAME).exists():
            decisive = self.options.get(recipe) if shared_work else options
            work = self._folder("work", name, recipe, decisive)
            data = seen or self.dataset
            job = Job(recipe, data, split.train, split.validation, self.seed, work, options)
            write_bundle(kept, train_bundles(job)[0])
            if not shared_work:
                shutil.rmtree(work)
        bundle = load_bundle(kept)
        return bundle.manifest, run_bundle(bundle, self.dataset, split.test)

    def _folder(self, kind: str, *facts: object) -> Path:
        key = hashlib.sha256(repr((self.dataset.sha256, self.seed, facts)).encode()).hexdigest()
        return self.cache / f"{kind}-{key[:16]}"
