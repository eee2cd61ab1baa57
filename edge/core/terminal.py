"""What every command shares: errors as one line and an exit code, and progress bars."""

import contextlib
import importlib
import os
import pkgutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click

from edge.core.errors import EdgeError

config_option = click.option(
    "--config",
    "config_file",
    type=click.Path(path_type=Path),
    envvar="EDGE_CAPTURE_CONFIG",
    metavar="FILE",
    help="The rig's YAML file.",
)


class ModuleGroup(click.Group):
    """Finds its commands in a package, and imports only the one that is asked for."""

    def __init__(self, *, package: str, **settings: Any) -> None:
        super().__init__(**settings)
        self.package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        path = importlib.import_module(self.package).__path__
        return sorted(module.name for module in pkgutil.iter_modules(path))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{self.package}.{cmd_name}").command
        return command


def note(text: str) -> None:
    """Tell the user something without disturbing standard output."""
    click.echo(text, err=True)


def run(command: click.Command) -> None:
    # The work is spread over plants; idle BLAS threads would only cost memory and start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        command(help_option_names=["-h", "--help"])
    except EdgeError as error:
        note(f"Error: {error}")
        sys.exit(error.exit_code)
    except sqlite3.Error as error:
        note(f"Error: the database cannot be used: {error}")
        sys.exit(1)
    except OSError as error:
        note(f"Error: {error.filename}: {error.strerror}" if error.filename else f"Error: {error}")
        sys.exit(1)


@contextlib.contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step. The bar shows only on a terminal."""
    with click.progressbar(
        length=total, label=label, file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty()
    ) as bar:
        yield lambda: bar.update(1)
