"""edge-rig status"""

import contextlib
from pathlib import Path

import click

from edge.core.terminal import config_option


@click.command()
@config_option
@click.option("--json", "as_json", is_flag=True, help="Print the same as one JSON object.")
def command(config_file: Path | None, as_json: bool) -> None:
    """Show each plant's latest verdict, and the rig's health.

    \b
    Example:
      edge-rig status --config rig.yaml
    """
    from datetime import datetime

    import msgspec

    from edge.cli.table import print_bench
    from edge.cli.text import print_wrapped
    from edge.config.loading import find_config
    from edge.store import history, key_value, outbox
    from edge.store.state_folder import StateFolder

    config = find_config(config_file)
    with contextlib.closing(StateFolder(config).connect_existing()) as db:
        health, waiting = key_value.HEALTH.get(db), outbox.waiting(db)
        if as_json:
            plants = history.latest_states(db)
            whole = {"rig": config.rig, "health": health, "outbox": waiting, "plants": plants}
            click.echo(msgspec.json.encode(whole))
            return
        last = history.last_judged_day(db)
        if last is None:
            print_wrapped("No plant has been judged yet.")
        elif (age := (datetime.now(config.zone()).date() - last).days) > 1:
            click.secho(f"These verdicts are {age} days old and say nothing of today.\n", fg="red")
        print_bench(db)
        summary = history.summary_on(db, last) if last else None
    for problem in summary.problems if summary else ():
        if not (health and problem in health.problems):  # a folder run writes no health
            print_wrapped(f"Fault: {problem}")
    if health:
        coming = f"; next round {health.next_round:%Y-%m-%d %H:%M}" if health.next_round else ""
        print_wrapped(f"At {health.time:%Y-%m-%d %H:%M}: {health.disk_free_mb} MB free{coming}")
        for problem in health.problems:
            print_wrapped(f"Fault: {problem}", indent="  ")
    if waiting:
        print_wrapped(f"Messages that the broker has yet to accept: {waiting}")
