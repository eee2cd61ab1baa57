"""Matches a bundle that was trained earlier with the recordings that it is to be tested on."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.core.terminal import note
from edge.recordings.labels import read_labels
from edge.stress.models.manifest import Manifest
from training.dataset import Dataset
from training.loading import load_dataset
from training.split import Split


def load_for(manifest: Manifest, recordings: Sequence[Path], cache: Path, scene: Scene) -> Dataset:
    """The recordings in the bundle's classes, of which they may lack some."""
    names = {name for folder in recordings for name in read_labels(folder).names}
    if unknown := sorted(names.difference(manifest.labels)):
        raise InputError(
            f"the labels have the class {unknown[0]!r}, but the bundle knows only "
            f"{', '.join(manifest.labels)}: use its names in labels.csv"
        )
    present = [label for label in manifest.labels if label in names]
    dataset = load_dataset(recordings, cache, scene, ",".join(present))
    samples = [
        dataclasses.replace(sample, treatment=manifest.labels.index(present[sample.treatment]))
        for sample in dataset.samples
    ]
    return dataclasses.replace(dataset, classes=manifest.classes, samples=samples)


def unseen(manifest: Manifest, dataset: Dataset, new_plants: bool) -> Split:
    """Test on every plant that the bundle did not learn from, as far as names can tell."""
    if new_plants and dataset.sha256 == manifest.provenance.data_sha256:
        raise InputError("these are the very frames the bundle learned from: drop --new-plants")
    learned = set() if new_plants else set(manifest.provenance.learned_from)
    known = [sample for sample in dataset.samples if sample.unit in learned]
    test = [sample for sample in dataset.samples if sample.unit not in learned]
    remedy = "if they are other plants under the same names, give --new-plants"
    if not test:
        raise InputError(f"the bundle learned from every plant or group here: {remedy}")
    if known:
        count = len({sample.unit for sample in known})
        note(f"Not testing on {count} plants or groups that the bundle learned from; {remedy}")
    return Split(known, [], test)
