import json
from pathlib import Path

import click


@click.command()
@click.argument("file", type=click.Path(path_type=Path, exists=True, dir_okay=False))
@click.option("--thermal-unit", metavar="UNIT", help="The unit of its numbers, such as 0.04K.")
@click.option("--pattern", help="How to read its name, such as '{plant}_{date}_{kind}'.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def command(file: Path, thermal_unit: str | None, pattern: str | None, as_json: bool) -> None:
    """Say how a photo or thermal file is read.

    \b
    Example:
      edge-rig inspect FLIR0121.jpg
      edge-rig inspect frame.tiff --thermal-unit 0.04K --json
    """
    from edge.config.scene import Scene
    from edge.recordings.inspection import inspect_file

    facts = inspect_file(file, Scene(pattern=pattern, thermal_unit=thermal_unit))
    if as_json:
        click.echo(json.dumps(facts))
        return
    for name, value in facts.items():
        if value is not None:
            shown = str(value)
            click.echo(f"{name:13}{shown if shown.isprintable() else ascii(shown)}")
