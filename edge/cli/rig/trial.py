"""edge-rig trial"""

import csv
from datetime import date, datetime, timedelta
from pathlib import Path

import click

from edge.core.errors import InputError
from edge.core.terminal import config_option


@click.command("trial")
@config_option
@click.option("--treatments", type=click.IntRange(2, 8), default=4, show_default=True)
@click.option(
    "--start",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="The trial's first morning.  [default: tomorrow]",
)
@click.option("--seed", type=click.IntRange(0), help="Repeats an earlier draw.  [default: random]")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="labels.csv",
    metavar="FILE",
    show_default=True,
)
def command(
    config_file: Path | None, treatments: int, start: datetime | None, seed: int | None, out: Path
) -> None:
    """Plan a watering trial and draw each pot's treatment.

    Reference plants stay out of it. With no plants in the config, it only says how many you need.

    \b
    Example:
      edge-rig trial --config rig.yaml --treatments 4
    """
    import secrets

    from edge.config.loading import find_config
    from edge.recordings.labels import LABELS_NAME
    from edge.setup import trial
    from edge.store.state_folder import StateFolder

    config = find_config(config_file)
    today = datetime.now(config.zone()).date()
    first = start.date() if start else today + timedelta(1)
    if (first - today).days > 365:
        raise InputError(f"--start {first} is more than a year away: check the year")
    calendar = trial.Calendar.starting(first, config.vote_days)
    fewest, advised = (
        trial.fewest_per_treatment(treatments),
        trial.advised_per_treatment(treatments),
    )
    click.echo(
        f"{treatments} treatments need {calendar.days} mornings and {treatments * advised} plants "
        f"({advised} each); plan no fewer than {treatments * fewest}."
    )
    if not config.plants:
        click.echo("List the pots under 'plants' or 'grid' in the config to draw their treatments.")
        return

    pots = [plant for plant in config.plants if not plant.reference]
    each = len(pots) // treatments
    if each < fewest:
        raise InputError(
            f"the config has {len(pots)} pots besides references, too few to tell {treatments} "
            f"treatments from luck: add {treatments * fewest - len(pots)} or more"
        )
    seed = secrets.randbelow(1_000_000) if seed is None else seed
    labels = trial.assign(pots, treatments, seed)
    _write(out, labels, calendar.first_treated)

    click.echo(
        f"With {len(pots)} pots, treatments that show in {trial.RECOGNISED:.0%} of plants pass the "
        f"chance gate roughly {min(0.99, trial.power(treatments, each)):.0%} of the time.\n"
    )
    for label, percent in trial.water_percent(treatments).items():
        given = " ".join(pot for pot in labels if labels[pot] == label)
        click.echo(f"Treatment {label}, {percent}% of normal water: {given}")
    classes = f" --classes {','.join(trial.LABELS[:treatments])}" if treatments > 4 else ""
    click.echo(
        f"\n{calendar.first}  First round. Water every pot as usual, and move none from now on.\n"
        f"{calendar.first_treated - timedelta(1)}  Start the treatments, after that day's round.\n"
        f"{calendar.last}  Last round. Then copy the archive, and water as usual again.\n\n"
        f"Wrote {out} (--seed {seed}). Put it in the archive, which then keeps the trial's days:\n"
        f"  {StateFolder(config).archive / LABELS_NAME}\n"
        "Train on the copy, on a computer:\n"
        f"  edge-train fit archive --out models{classes}"
    )


def _write(path: Path, labels: dict[str, str], since: date) -> None:
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            rows = [(pot, label, since) for pot, label in labels.items()]
            csv.writer(file).writerows([("plant", "label", "from"), *rows])
    except FileExistsError:
        raise InputError(
            f"{path} exists, and may be the only record of a trial: name another file with --out"
        ) from None
