import pytest

from tests.mqtt.samples import Rig


@pytest.fixture
def rig(tmp_path):
    return Rig(tmp_path)
