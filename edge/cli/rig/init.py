"""edge-rig init"""

import shlex
from pathlib import Path

import click

from edge.core.terminal import config_option, note


@click.command()
@config_option
@click.option("--rig", help="The rig's name.  [default: bench-1, or simulated]")
@click.option("--simulated", is_flag=True, help="A rig that needs no hardware.")
@click.option("--broker", metavar="HOST[:PORT]", help="The MQTT broker.")
@click.option("--camera", type=click.Choice(["picamera2", "webcam"]), help="[default: picamera2]")
@click.option(
    "--thermal",
    type=click.Choice(["thermapp", "lepton", "p2pro", "tc001", "none"]),
    help="[default: thermapp]",
)
@click.option(
    "--picture",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Find the pots in this photo, and not in a new one from the camera.",
)
@click.option("--reference", metavar="ID,ID", default="", help="The well-watered plants.")
def command(
    config_file: Path | None,
    rig: str | None,
    simulated: bool,
    broker: str | None,
    camera: str | None,
    thermal: str | None,
    picture: Path | None,
    reference: str,
) -> None:
    """Write a commented config, with a region for each pot in view.

    It goes to --config, else to /etc/edge-capture on an installed rig, else to ./rig.yaml.
    No file is ever overwritten.

    \b
    Examples:
      edge-rig init --simulated
      edge-rig init --thermal lepton --broker broker.local
    """
    from edge.config.loading import SYSTEM_CONFIG
    from edge.setup.new_rig import NewRig, parse_broker, write_rig

    if simulated and (camera or thermal):
        raise click.UsageError("--simulated chooses the cameras: leave out --camera and --thermal")
    installed = SYSTEM_CONFIG.parent.is_dir() and not simulated
    path = config_file or (SYSTEM_CONFIG if installed else Path("rig.yaml"))
    wanted = NewRig(
        # The name chooses the state folder, and a real rig must not inherit an invented history.
        name=rig or ("simulated" if simulated else "bench-1"),
        camera="simulated" if simulated else camera or "picamera2",
        thermal=None if thermal == "none" else thermal or "thermapp",
        mqtt=parse_broker(broker) if broker else None,
        picture=picture,
        references=reference.replace(",", " ").split(),
    )
    plants, named_pots = write_rig(path, wanted, note)
    references = sum(plant.reference for plant in plants)
    click.echo(f"Wrote {path}, with {len(plants)} plants, {references} of them references.")
    if named_pots:
        click.echo(f"{named_pots} shows which plant has which id.")
    if not references:
        todo = "mark" if plants else "list your plants and mark"
        click.echo(f"In {path}, {todo} three or more well-watered ones with `reference: true`.")
    next_command = "edge-capture --once" if simulated else "edge-rig doctor"
    if path == SYSTEM_CONFIG:
        click.echo(f"Next: sudo {next_command}")
    else:
        click.echo(f"Next: {next_command} --config {shlex.quote(str(path))}")
