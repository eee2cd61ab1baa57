"""Recordings with their labels, checked before a single picture is decoded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from edge.config.loading import recording_scene
from edge.config.roster import Roster
from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.core.terminal import note
from edge.core.words import some
from edge.recordings.labels import LABELS_NAME, Label, Labels, read_labels
from edge.recordings.scan import scan
from edge.recordings.shots import Recording, Shot
from edge.setup.trial import FEWEST_PER_CLASS


@dataclass(frozen=True)
class Trial:
    recording: Recording
    labels: Labels

    def looks(self) -> Iterator[tuple[Shot, str, Label | None]]:
        roster = Roster(self.recording.scene)
        for shot in self.recording.shots:
            for plant in roster.plants_in(shot.view):
                yield shot, plant.id, self.labels.of(plant.id, shot)


def open_trials(folders: Sequence[Path], scene: Scene) -> list[Trial]:
    trials = []
    for folder in {folder.resolve(): folder for folder in folders}.values():
        labels = read_labels(folder)
        trials.append(Trial(scan(folder, recording_scene(folder, scene)), labels))
        _check_match(trials[-1])
    _check_enough(trials)
    return trials


def _check_match(trial: Trial) -> None:
    """Say which rows name nothing in the recording, and which plants have no row."""
    labels, where = trial.labels, trial.recording.folder / LABELS_NAME
    looks = list(trial.looks())
    if not looks:
        raise InputError(f"{trial.recording.folder} holds no frames")
    unlabelled = {plant for _, plant, label in looks if label is None}
    present = {plant for _, plant, _ in looks}
    for path in (path for shot in trial.recording.shots for path in shot.files):
        present.update(labels.keys_for(path))
    absent = (labels.by_plant | labels.by_file).keys() - present
    if not any(label for _, _, label in looks):
        raise InputError(
            f"{where} names {some(sorted(absent))}, but the recording holds "
            f"{some(sorted(unlabelled))}: make the names match, or give --pattern"
        )
    if absent:
        note(f"{where}: no frames of {some(sorted(absent))}")
    if unlabelled:
        note(f"{where}: no label for frames of {some(sorted(unlabelled))}, which are left out")
    if skipped := trial.recording.skipped:
        note(f"Left out {len(skipped)} files, such as {skipped[0].path}: {skipped[0].reason}")


def _check_enough(trials: Sequence[Trial]) -> None:
    treated: dict[str, set[str]] = {name: set() for trial in trials for name in trial.labels.names}
    waiting: dict[str, set[str]] = defaultdict(set)
    groups = set()
    for shot, plant, label in (each for trial in trials for each in trial.looks()):
        if label:
            (treated if label.treated_on(shot.taken.date()) else waiting)[label.name].add(plant)
            groups.add(label.group or plant)
    for name, plants in sorted(treated.items()):
        if len(plants) < FEWEST_PER_CLASS:
            late = waiting[name] - plants
            raise InputError(
                f"the label {name!r} has frames of {len(plants)} plants under treatment, and "
                f"training needs {FEWEST_PER_CLASS} or more: "
                + (
                    f"'from' is after the last frame of {some(sorted(late))}"
                    if late
                    else "check its spelling, add plants, or merge it with another class"
                )
            )
    if len(groups) < FEWEST_PER_CLASS:
        raise InputError(
            f"the labels have {len(groups)} groups, and training needs {FEWEST_PER_CLASS} or more, "
            "as whole groups are held out to test"
        )
