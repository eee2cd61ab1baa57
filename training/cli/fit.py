"""edge-train fit"""

import shutil
from pathlib import Path

import click

from edge.core.errors import GateError, InputError
from edge.core.terminal import note
from training.cli_options import (
    FOLDER,
    OWN_CACHE,
    RECIPES,
    given_scene,
    recording_options,
    seed_option,
)


@click.command()
@click.option("--out", metavar="DIR", type=FOLDER, required=True, help="Where the bundle goes.")
@click.option(
    "--classes",
    metavar="A,B=mild,C",
    help="The labels from least to most stressed, each with its stress word if you wish.",
)
@click.option(
    "--recipe",
    type=click.Choice(RECIPES),
    default="default",
    help="Ours, or one of the two papers'.",
)
@click.option("--option", "options", metavar="KEY=VALUE", multiple=True, help="For the recipe.")
@seed_option("Sets the split and the training.")
@click.option("--cache", metavar="DIR", type=FOLDER, help="Keep the observed frames for next time.")
@recording_options
def command(
    recordings: tuple[Path, ...],
    out: Path,
    classes: str | None,
    recipe: str,
    options: tuple[str, ...],
    seed: int,
    cache: Path | None,
    config_file: Path | None,
    pattern: str | None,
    thermal_unit: str | None,
) -> None:
    """Train a bundle on recordings that each hold a labels.csv.

    It is tested on plants that it never saw, and written only if it passes every gate; otherwise
    the exit code is 4. Either way DIR gets evaluation.html and evaluation.json. After an
    interruption, the same command goes on where it stopped.

    \b
    Example:
      edge-train fit trial --out models
    """

    from training.extra import load_tensorflow, need_train_extra
    from training.loading import load_dataset

    need_train_extra()
    scene = given_scene(config_file, pattern, thermal_unit)
    settings = dict(map(_key_and_value, options))
    work = cache or out / OWN_CACHE
    dataset = load_dataset(recordings, work, scene, classes)
    load_tensorflow()  # only now, so that a fault in the labels is told at once

    from training.evaluation.report import PAGE_NAME
    from training.fit import fit

    evaluation = fit(dataset, out, work, recipe, settings, seed)
    if cache is None:
        shutil.rmtree(work)
    for gate in evaluation.gates:
        note(f"{'passed' if gate.passed else 'FAILED'} {gate.name}: {gate.detail}")
    click.echo("\n".join(evaluation.headlines()))
    if evaluation.failed_gates:
        failed = ", ".join(evaluation.failed_gates)
        raise GateError(
            f"no new bundle was written (failed gates: {failed}). See {out / PAGE_NAME}"
        )
    click.echo(f"Wrote the bundle and {PAGE_NAME} to {out}. Try it with:")
    click.echo(f"  edge-capture --dry-run FOLDER --models {out}")


def _key_and_value(option: str) -> tuple[str, str]:
    key, equals, value = option.partition("=")
    if not equals:
        raise InputError(f"--option {option}: write it as KEY=VALUE")
    return key.strip(), value.strip()
