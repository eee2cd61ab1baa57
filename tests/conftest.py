import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.needs import need

settings.register_profile("quick", max_examples=60, derandomize=True, deadline=None, database=None)
settings.register_profile("long", max_examples=4000, deadline=None, database=None)
settings.load_profile("quick")

pytest_plugins = ["tests.broker"]


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    need(folder.is_dir(), "the real data in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def private_state(tmp_path_factory, monkeypatch):
    """No test may touch the user's own state or config."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
    for name in {"STATE_DIRECTORY", "EDGE_CAPTURE_CONFIG"} & os.environ.keys():
        monkeypatch.delenv(name)
