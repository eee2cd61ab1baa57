"""The options that edge-train's commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from edge.core.terminal import config_option

if TYPE_CHECKING:
    from edge.config.scene import Scene

FOLDER = click.Path(path_type=Path, file_okay=False)
RECIPES = ("default", "banana", "chickpea")
OWN_CACHE = ".unfinished"  # inside --out, where there is no --cache


def seed_option(help: str | None = None) -> Callable[[Callable[..., None]], Callable[..., None]]:
    seeds = click.IntRange(0, 2**32 - 1)
    return click.option("--seed", type=seeds, default=0, show_default=True, metavar="N", help=help)


def recording_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds recordings, config_file, pattern and thermal_unit."""
    existing = click.Path(path_type=Path, exists=True, file_okay=False)
    for add in (
        click.argument(
            "recordings", metavar="RECORDING...", nargs=-1, required=True, type=existing
        ),
        click.option("--thermal-unit", metavar="UNIT", help="What thermal files' numbers mean."),
        click.option("--pattern", help="How to read unusual file names."),
        config_option,
    ):
        command = add(command)
    return command


def given_scene(config_file: Path | None, pattern: str | None, thermal_unit: str | None) -> "Scene":
    from edge.config.loading import load_config
    from edge.config.scene import Scene

    scene = load_config(config_file) if config_file else Scene()
    return scene.read_with(pattern, thermal_unit)
