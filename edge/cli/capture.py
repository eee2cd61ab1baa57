"""edge-capture: its options."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from edge import __version__
from edge.core.terminal import config_option, run

_PATH = click.Path(path_type=Path)


@dataclass(frozen=True)
class Options:
    folders: tuple[Path, ...]
    config_file: Path | None
    dry_run: bool
    demo: bool
    once: bool
    move: bool
    models: str | None
    reference: tuple[str, ...]
    pattern: str | None
    thermal_unit: str | None
    as_json: bool
    masks: Path | None
    report: Path | None
    csv: Path | None
    verbose: bool

    @property
    def references(self) -> set[str]:
        return {name.strip() for names in self.reference for name in names.split(",")} - {""}


@click.command()
@click.argument(
    "folders", nargs=-1, metavar="[FOLDER|TABLE]...", type=click.Path(exists=True, path_type=Path)
)
@config_option
@click.option("--dry-run", is_flag=True, help="Print the verdicts; store and send nothing.")
@click.option("--demo", is_flag=True, help="With --dry-run: a simulated bench and its models.")
@click.option("--once", is_flag=True, help="Do one round from the cameras now, then exit.")
@click.option("--move", is_flag=True, help="Let a dry run move the gantry.")
@click.option("--models", metavar="DIR", help="A bundle from edge-train fit, or 'demo'.")
@click.option("--reference", metavar="ID,ID", multiple=True, help="The well-watered plants.")
@click.option("--pattern", help="How to read unusual file names.")
@click.option("--thermal-unit", metavar="UNIT", help="What the thermal files' numbers mean.")
@click.option("--json", "as_json", is_flag=True, help="Print each MQTT message as a line of JSON.")
@click.option("--masks", metavar="DIR", type=_PATH, help="Write each photo's plant mask.")
@click.option("--report", metavar="FILE", type=_PATH, help="Write the HTML report.")
@click.option("--csv", metavar="FILE", type=_PATH, help="Write every plant's days as a table.")
@click.option("--verbose", is_flag=True, help="List every file that was not used.")
@click.version_option(__version__)
def capture(**given: Any) -> None:
    """Tell which plants need water, from the rig's cameras, a FOLDER of frames or a TABLE.

    A table is a CSV file of measurements, with the columns plant and date.
    With neither it is the daemon, and does one round each morning.

    \b
    Examples:
      edge-capture --dry-run --demo
      edge-capture --dry-run photos --reference A01,A02 --report bench.html
      edge-capture --dry-run measurements.csv --reference A01,A02
      edge-capture --config rig.yaml

    \b
    Exit codes:
      0 done   1 failed   2 bad usage or input   3 stored but not yet delivered
    """
    options = Options(**given)
    if options.demo and (options.folders or not options.dry_run):
        raise click.UsageError("--demo goes with --dry-run, and takes no folder")
    if options.demo or options.folders:
        if options.once or options.move:
            raise click.UsageError("--once and --move use the cameras, so they take no folder")
        from edge.cli.folder_run import run_folders

        run_folders(options)
        return
    if options.masks or options.pattern or options.thermal_unit:
        raise click.UsageError("--masks, --pattern and --thermal-unit need a folder")
    if not (options.once or options.dry_run) and (options.as_json or options.report or options.csv):
        raise click.UsageError("--json, --report and --csv need a folder, --once or --dry-run")
    from edge.cli.camera_run import run_cameras

    run_cameras(options)


def main() -> None:
    run(capture)
