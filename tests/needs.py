import os

import pytest


def need(present, what):
    """Skip a test that lacks something, except in CI, where nothing may be skipped."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
