import pytest
from click.testing import CliRunner

from edge.cli.rig import rig
from edge.core.errors import EdgeError


@pytest.fixture
def edge_rig(tmp_path, monkeypatch):
    """Runs edge-rig on ./rig.yaml in an empty folder, and gives its exit code and output."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments):
        result = CliRunner().invoke(rig, [command, "--config", "rig.yaml", *map(str, arguments)])
        if isinstance(result.exception, EdgeError):
            return result.exception.exit_code, str(result.exception)
        if not isinstance(result.exception, SystemExit | None):
            raise result.exception
        return result.exit_code, result.output

    return run


@pytest.fixture
def write_config(tmp_path):
    """A small simulated rig. Keys replace its own, and None removes one."""

    def write(**keys):
        blocks = {
            "rig": "small",
            "camera": "{type: simulated}",
            "thermal": "{type: simulated}",
            "archive": "{min_free_mb: 1}",
            "grid": "{rows: 2, columns: 2}",
            "plants": "[{id: A01, reference: true}, {id: A02, reference: true}]",
        } | keys
        path = tmp_path / "rig.yaml"
        path.write_text("".join(f"{key}: {text}\n" for key, text in blocks.items() if text))
        return path

    return write
