"""edge-rig backup"""

from pathlib import Path

import click

from edge.core.terminal import config_option


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@config_option
@click.option("--archive/--no-archive", default=True, help="Copy the frames too (the default).")
def command(folder: Path, config_file: Path | None, archive: bool) -> None:
    """Copy the history, models, config and frames to FOLDER.

    Safe while the daemon runs. A repeat copies only the frames that are new. To restore, stop the
    daemon and copy FOLDER's contents into an empty state folder.

    \b
    Example:
      edge-rig backup /media/stick/bench-1 --config rig.yaml
    """
    from edge.config.loading import SYSTEM_CONFIG, find_config
    from edge.setup.backup import back_up

    copied = back_up(find_config(config_file), config_file or SYSTEM_CONFIG, folder, frames=archive)
    click.echo(f"Backed up to {folder}: the history and {copied} new or changed files.")
