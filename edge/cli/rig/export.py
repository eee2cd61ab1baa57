from contextlib import closing
from pathlib import Path
from typing import TextIO, cast

import click

from edge.core.terminal import config_option, note


@click.command()
@click.argument("file", default="-", type=click.Path(dir_okay=False, allow_dash=True))
@config_option
def command(file: str, config_file: Path | None) -> None:
    """Write the history as CSV: one row for each plant on each day.

    With no FILE it goes to standard output. It works while the daemon runs.

    \b
    Example:
      edge-rig export history.csv --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.report.export import write_csv
    from edge.store.state_folder import StateFolder

    state = StateFolder(find_config(config_file))
    with closing(state.connect_existing()) as db:
        stdout = cast(TextIO, click.open_file("-", "w", encoding="utf-8"))
        write_csv(db, stdout if file == "-" else Path(file), state.events)
    if file != "-":
        note(f"The history is in {file}")
