import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from edge.cli.capture import capture
from edge.cli.rig import rig
from edge.config.loading import load_config
from tests.commands import run
from training.cli import train

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("firmware_notes/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def test_the_commands_in_the_readme_work(tmp_path):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line) for line in lines if not line.startswith("pip install")]
    for command in commands:
        done = run(*command, cwd=tmp_path)
        if command[0] == "edge-capture":
            assert {"severe", "none"} <= set(done.stdout.split()), done.stdout
    assert re.search(r"severe +models", done.stdout)
    assert (tmp_path / "bench.html").stat().st_size > 10_000


def test_the_sample_config_loads(tmp_path):
    (tmp_path / "rig.yaml").write_text(blocks("docs/config.md", "yaml")[0])
    assert len(load_config(tmp_path / "rig.yaml").plants) == 6


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text())
    for file, anchor in links:
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings}


def test_every_help_has_an_example():
    commands = [capture, rig, train]
    for command in commands:
        assert "Example" in command.help, command.name
        if isinstance(command, click.Group):
            context = click.Context(command)
            commands += [command.get_command(context, n) for n in command.list_commands(context)]


def test_the_pi_side_never_imports_training_and_help_stays_light():
    code = """
import importlib, pkgutil, sys
import edge, edge.cli.capture, edge.cli.rig
for module in pkgutil.iter_modules(edge.cli.rig.__path__, "edge.cli.rig."):
    importlib.import_module(module.name)
assert "numpy" not in sys.modules
for module in pkgutil.walk_packages(edge.__path__, "edge."):
    importlib.import_module(module.name)
assert not {"training", "tensorflow", "keras", "scipy"} & sys.modules.keys()
"""
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
