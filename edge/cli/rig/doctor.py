"""edge-rig doctor"""

import sys
from pathlib import Path

import click

from edge.core.terminal import config_option

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@click.command()
@config_option
@click.option("--move-to", metavar="ID", help="Home the gantry and check at this plant.")
@click.option("--json", "as_json", is_flag=True, help="One line of JSON for each check.")
def command(config_file: Path | None, move_to: str | None, as_json: bool) -> None:
    """Check the devices, models, broker, clock, disk and libraries.

    Each problem comes with its remedy. The exit code is 1 if there is a fault.

    \b
    Example:
      edge-rig doctor --config rig.yaml
    """
    import msgspec

    from edge.config.loading import find_config
    from edge.setup.doctor import examine

    faults = 0
    for finding in examine(find_config(config_file), move_to):
        faults += finding.result == "fault"
        if as_json:
            click.echo(msgspec.json.encode(finding))
            continue
        result = click.style(f"{finding.result:8}", fg=_COLOURS[finding.result])
        click.echo(f"{result}{finding.check:12}{finding.text}")
        if finding.remedy:
            click.echo(f"{'':20}Remedy: {finding.remedy}")
    if not as_json:
        click.echo(f"\n{faults or 'No'} fault{'s' * (faults != 1)}.")
    sys.exit(1 if faults else 0)
