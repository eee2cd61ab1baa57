"""edge-train: each subcommand is the `command` of the module with its name."""

import click

from edge.core.terminal import ModuleGroup, run


@click.group(cls=ModuleGroup, package=__name__)
def train() -> None:
    """Turn a watering trial into a bundle for the Pi.

    \b
    Example:
      edge-train simulate trial
      edge-train fit trial --out models
    """


def main() -> None:
    run(train)
