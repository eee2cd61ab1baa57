"""edge-rig preview"""

from pathlib import Path

import click

from edge.core.errors import InputError
from edge.core.terminal import config_option, note


@click.command()
@config_option
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="preview.jpg",
    show_default=True,
    help="A .jpg or .png file.",
)
@click.option("--move-to", metavar="ID", help="Home the gantry and move it to this plant first.")
def command(config_file: Path | None, out: Path, move_to: str | None) -> None:
    """Save what the cameras see now, annotated, for aiming them.

    White boxes are regions and yellow outlines are leaves. Cyan marks what the thermal camera
    covers, and where the photo's leaves fall in its frame.

    \b
    Example:
      edge-rig preview --config rig.yaml --out preview.jpg
    """
    import cv2

    from edge.config.loading import find_config
    from edge.setup.preview import HEIGHT, describe, preview
    from edge.setup.snapshot import exclusive_devices, find_plants, look
    from edge.store.state_folder import with_stored_alignment

    if out.suffix.lower() not in (".jpg", ".jpeg", ".png"):
        raise InputError("--out must end in .jpg or .png")
    config = with_stored_alignment(find_config(config_file))
    station = find_plants(config, [move_to])[0] if move_to else None
    with exclusive_devices(config) as devices:
        now = look(config, devices, station, HEIGHT)
    now.raise_unless(now.capture.photo or now.capture.thermal)
    out.write_bytes(cv2.imencode(out.suffix, preview(now, config.surfaces))[1].tobytes())
    for one in now.seen.looks:
        click.echo(f"{one.observation.plant}: {describe(one.observation)}")
    for line in now.fault_lines():
        note(f"Warning: {line}")
    click.echo(f"Saved {out}")
