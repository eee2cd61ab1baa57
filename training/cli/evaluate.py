"""edge-train evaluate"""

import logging
import shutil
from collections import defaultdict
from pathlib import Path

import click

from edge.core.errors import InputError
from training.cli_options import FOLDER, OWN_CACHE, RECIPES, given_scene, recording_options

STUDIES = ("noise", "later-days", "folds", "banana", "rivals", "sessions")


@click.command()
@click.option("--models", metavar="DIR", required=True, help="The bundle, or 'demo'.")
@click.option("--out", metavar="DIR", type=FOLDER, required=True, help="Where the report goes.")
@click.option("--new-plants", is_flag=True, help="None is a plant that the bundle learned from.")
@click.option("--full", is_flag=True, help="Add every study. This takes days without a GPU.")
@click.option("--study", "chosen", type=click.Choice(STUDIES), multiple=True, help="Add this one.")
@click.option("--folds", type=click.IntRange(2, 20), default=5, show_default=True)
@click.option("--repeats", type=click.IntRange(1, 100), default=10, show_default=True)
@click.option(
    "--option", "options", metavar="RECIPE.KEY=VALUE", multiple=True, help="For a study's recipe."
)
@click.option(
    "--cache", metavar="DIR", type=FOLDER, help="Keep frames and trainings for next time."
)
@recording_options
def command(
    recordings: tuple[Path, ...],
    models: str,
    out: Path,
    new_plants: bool,
    full: bool,
    chosen: tuple[str, ...],
    folds: int,
    repeats: int,
    options: tuple[str, ...],
    cache: Path | None,
    config_file: Path | None,
    pattern: str | None,
    thermal_unit: str | None,
) -> None:
    """Test a bundle on recordings that each hold a labels.csv.

    Plants that it learned from are left out. The studies train many more bundles; after an
    interruption, the same command goes on where it stopped.

    \b
    Example:
      edge-train evaluate second-trial --models models --new-plants --out report
    """
    from msgspec.structs import replace

    from edge.stress.models.bundle_files import bundle_folder, load_bundle
    from edge.stress.models.manifest import MANIFEST_NAME
    from training.evaluation.existing import load_for, unseen
    from training.extra import load_tensorflow, need_train_extra

    need_train_extra()
    if (out / MANIFEST_NAME).exists():
        raise InputError(f"{out} holds a bundle and the evaluation it passed: name another --out")
    bundle = load_bundle(bundle_folder(models))
    origin = bundle.manifest.provenance
    settings = _by_recipe(options, {origin.recipe: dict(origin.options)})
    scene = given_scene(config_file, pattern, thermal_unit)
    work = cache or out / OWN_CACHE
    dataset = load_for(bundle.manifest, recordings, work, scene)
    split = unseen(bundle.manifest, dataset, new_plants)

    from training.controls import run_controls
    from training.evaluation.held_out import evaluate
    from training.evaluation.report import PAGE_NAME, write_evaluation

    evaluation = replace(
        evaluate(bundle, dataset, split), controls=run_controls(dataset, origin.seed)
    )
    write_evaluation(out, evaluation)
    if studies := STUDIES if full else chosen:
        load_tensorflow()
        # It takes the tracing of many small networks for a mistake.
        logging.getLogger("tensorflow").setLevel(logging.ERROR)
        from training.evaluation.experiments import ExperimentRunner
        from training.evaluation.studies import run_studies

        runner = ExperimentRunner(dataset, origin.recipe, settings, origin.seed, work)
        evaluation.training.update(runner.facts())
        for tables in run_studies(studies, runner, bundle, split.test, folds, repeats):
            evaluation.tables.update(tables)
            write_evaluation(out, evaluation)
    if cache is None:
        shutil.rmtree(work)
    click.echo("\n".join(evaluation.headlines()))
    click.echo(f"Wrote {out / PAGE_NAME}")


def _by_recipe(
    options: tuple[str, ...], defaults: dict[str, dict[str, str]]
) -> dict[str, dict[str, str]]:
    settings = defaultdict(dict, defaults)
    for option in options:
        name, equals, value = option.partition("=")
        recipe, _, key = name.strip().partition(".")
        if not (equals and key and recipe in RECIPES):
            raise InputError(f"--option {option}: write it like banana.rgb_epochs=20")
        settings[recipe][key] = value.strip()
    return settings
