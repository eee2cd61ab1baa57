"""edge-rig reset"""

import contextlib
from pathlib import Path

import click

from edge.core.terminal import config_option


@click.command()
@click.argument("plants", nargs=-1, required=True)
@config_option
def command(plants: tuple[str, ...], config_file: Path | None) -> None:
    """Start PLANTS afresh, as after repotting or replacing them.

    Their earlier days stop counting towards verdicts. Nothing is deleted.

    \b
    Example:
      edge-rig reset A03 A04 --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.pipeline.reset import reset_plants
    from edge.store.state_folder import StateFolder

    config = find_config(config_file)
    with contextlib.closing(StateFolder(config).connect_existing()) as db:
        click.echo(reset_plants(db, config, plants))
