"""edge-rig calibrate"""

from pathlib import Path

import click

from edge.core.terminal import config_option, note


@click.command()
@config_option
@click.option("--move-to", metavar="ID,ID", default="", help="Move the gantry to these plants.")
@click.option(
    "--lens-covered",
    is_flag=True,
    help="Instead, store the offsets of a Therm-App that lacks its factory files.",
)
def command(config_file: Path | None, move_to: str, lens_covered: bool) -> None:
    """Measure and store how the thermal frame lies in the photo.

    Do it with plants in view that are cooler than the bench, and again whenever a camera moves.

    \b
    Example:
      edge-rig calibrate --config rig.yaml
    """
    from edge.config.loading import find_config
    from edge.setup.calibration import calibrate_alignment, calibrate_covered_lens
    from edge.setup.snapshot import find_plants

    config = find_config(config_file)
    if lens_covered:
        calibrate_covered_lens(config)
        click.echo("Stored the offsets. Uncover the lens.")
        return
    result = calibrate_alignment(config, find_plants(config, move_to.replace(",", " ").split()))
    found = result.alignment
    click.echo(
        f"Stored alignment: {{x: {found.x:.4f}, y: {found.y:.4f}, width: {found.width:.4f}, "
        f"degrees: {found.degrees:.2f}}} (quality {result.quality:.2f})"
    )
    if config.alignment:
        note("The config's own `alignment` overrides it: remove that key to use the stored one.")
