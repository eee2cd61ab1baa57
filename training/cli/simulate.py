"""edge-train simulate"""

from pathlib import Path

import click

from edge.config.scene import MAX_PLANTS
from edge.core.terminal import note, progress
from training.cli_options import seed_option


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--plants",
    type=click.IntRange(1, MAX_PLANTS),
    default=120,
    show_default=True,
    help="Divided evenly among A, B, C and D: 100, 80, 60 and 40 % of normal water.",
)
@click.option(
    "--days",
    type=click.IntRange(1, 730),
    default=17,
    show_default=True,
    help="All are watered alike on the first three.",
)
@seed_option("Another seed gives new plants and weather.")
@click.option(
    "--confounded",
    is_flag=True,
    help="A flawed trial: the treatments do nothing, but each has its own light.",
)
def command(folder: Path, plants: int, days: int, seed: int, confounded: bool) -> None:
    """Write a simulated watering trial as a recording.

    DIR must be new or empty. Each pair of frames takes about 0.2 MB. The true masks and
    temperatures go into DIR/truth.

    \b
    Example:
      edge-train simulate trial --plants 40 --days 10
    """
    from edge.simulator.recording import write_recording

    with progress("Simulating", plants * days) as step:
        write_recording(folder, plants, days, seed, step=step, confounded=confounded)
    note(f"Wrote {plants * days} simulated pairs of frames to {folder}.")
