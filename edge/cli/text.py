"""Prose and file names for a terminal: 80 columns, and unable to drive it."""

import textwrap
from collections.abc import Iterable

import click

from edge.core.words import counted

WIDTH = 80
FILES_PER_REASON = 20


def print_wrapped(text: str, indent: str = "", *, err: bool = False) -> None:
    wrapped = textwrap.fill(
        printable_text(text),
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent * 2,
        break_on_hyphens=False,
    )
    click.echo(wrapped, err=err)


def print_skipped(skipped: Iterable[tuple[str, str]], *, every_file: bool, err: bool) -> None:
    files: dict[str, list[str]] = {}
    for file, reason in skipped:
        files.setdefault(reason, []).append(file)
    if files:
        click.secho(
            f"Not used: {counted(sum(map(len, files.values())), 'file')}", bold=True, err=err
        )
    for reason, names in files.items():
        print_wrapped(f"{reason}:", indent="  ", err=err)
        shown = names if every_file else names[:FILES_PER_REASON]
        for name in shown:
            click.echo(f"    {printable_text(name)}", err=err)
        if len(shown) < len(names):
            click.echo(f"    and {len(names) - len(shown)} more (--verbose lists them)", err=err)
    if files:
        click.echo(err=err)


def printable_text(text: str) -> str:
    """A file name must not be able to drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
