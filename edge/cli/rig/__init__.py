"""edge-rig: each subcommand is the `command` of the module with its name."""

import click

from edge.core.terminal import ModuleGroup, run


@click.group(cls=ModuleGroup, package=__name__)
def rig() -> None:
    """Set up and look after a rig.

    \b
    Example:
      edge-rig init
      edge-rig doctor --config rig.yaml
    """


def main() -> None:
    run(rig)
