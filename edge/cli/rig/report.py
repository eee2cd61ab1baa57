from contextlib import closing
from pathlib import Path

import click

from edge.core.terminal import config_option, note


@click.command()
@click.argument("file", required=False, type=click.Path(path_type=Path, dir_okay=False))
@config_option
def command(file: Path | None, config_file: Path | None) -> None:
    """Write the HTML report of what the rig has stored.

    FILE defaults to report.html in this folder. It works while the daemon runs.

    \b
    Example:
      edge-rig report bench.html --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.report.page import write_report
    from edge.store.state_folder import StateFolder

    config, file = find_config(config_file), file or Path("report.html")
    state = StateFolder(config)
    with closing(state.connect_existing()) as db:
        write_report(db, config.rig, file, state.events)
    note(f"The report is in {file}")
