"""edge-rig watered"""

import contextlib
from pathlib import Path

import click

from edge.core.terminal import config_option


@click.command()
@click.argument("plants", nargs=-1, required=True)
@config_option
def command(plants: tuple[str, ...], config_file: Path | None) -> None:
    """Log that PLANTS were watered just now. Each is a plant, a group or 'all'.

    Thirsty ones leave the list of plants that need water for alerts.watered_hours. This works
    while the daemon runs, which then publishes the change.

    \b
    Example:
      edge-rig watered A03 A04 --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.daemon.clock import Clock
    from edge.pipeline.watered import log_watering
    from edge.store.state_folder import StateFolder

    config = find_config(config_file)
    with contextlib.closing(StateFolder(config).connect_existing()) as db:
        click.echo(log_watering(db, config, Clock(config).now(), plants))
