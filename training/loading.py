"""From recordings to a dataset."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.core.terminal import note
from edge.setup.trial import FEWEST_PER_CLASS
from edge.simulator.recording import TRUTH
from edge.stress.models.manifest import Class
from training.classes import ordered_classes
from training.dataset import Dataset, Sample
from training.observing import observe_cached
from training.trials import Trial, open_trials

_NO_SCENE = Scene()


def load_dataset(
    recordings: Sequence[Path], cache: Path, scene: Scene = _NO_SCENE, classes: str | None = None
) -> Dataset:
    """`classes` is the text of --classes. The labels are checked before any frame is read."""
    trials = open_trials(recordings, scene)
    ordered = ordered_classes({name for trial in trials for name in trial.labels.names}, classes)
    note("Classes: " + ", ".join(f"{each.label} ({each.stress})" for each in ordered))
    samples: list[Sample] = []
    for number, trial in enumerate(trials):
        prefix = f"{number + 1}/" if len(trials) > 1 else ""
        samples += _samples(trial, number, prefix, [each.label for each in ordered], cache)
    samples = _usable(samples, ordered)
    folders = [trial.recording.folder.resolve() for trial in trials]
    return Dataset(
        classes=ordered,
        samples=sorted(samples, key=lambda sample: (sample.plant, sample.day)),
        recordings=tuple(folder.name for folder in folders),
        simulated=any((folder / TRUTH / "simulation.json").exists() for folder in folders),
    )


def _samples(
    trial: Trial, number: int, prefix: str, labels: Sequence[str], cache: Path
) -> list[Sample]:
    """One for each plant and day: the look by which the Pi would have voted."""
    groups = {plant.id: plant.group for plant in trial.recording.scene.plants}
    looks = observe_cached(trial.recording, cache)
    best = {}
    for shot, seen, frames_file in sorted(looks, key=lambda each: each[1].merit()):
        if label := trial.labels.of(seen.plant, shot):
            best[seen.plant, seen.day] = Sample(
                plant=prefix + seen.plant,
                # Not the prefixed name: two recordings may well show the same plant.
                unit=label.group or seen.plant,
                treatment=labels.index(label.name),
                days_treated=(seen.day - label.since).days if label.since else None,
                observation=seen,
                morning=(number, groups.get(seen.plant, ""), seen.day),
                frames_file=frames_file,
            )
    return list(best.values())


def _usable(samples: Sequence[Sample], classes: Sequence[Class]) -> list[Sample]:
    usable = [s for s in samples if s.observation.has_photo or s.observation.canopy_c is not None]
    lost = set(samples).difference(usable)
    reasons = Counter(why for s in samples if s in lost for why in s.observation.problems)
    why = reasons.most_common(1)[0][0] if reasons else "the thermal frames are not in degrees"
    if lost:
        note(f"Left out {len(lost)} of {len(samples)} plant-days, mostly because {why}")
    for index, each in enumerate(classes):
        if len({s.plant for s in usable if s.treated and s.treatment == index}) < FEWEST_PER_CLASS:
            raise InputError(f"too few frames labelled {each.label!r} can be used: {why}")
    return usable
