import json

import pytest

from tests.hardware.picamera2_signatures import FAKE, RECORD, SOURCES, signatures


@pytest.mark.parametrize("name", SOURCES)
def test_the_fake_accepts_nothing_that_picamera2_would_refuse(name):
    real, fake = json.loads(RECORD.read_text())[name], signatures(FAKE.read_text(), name)
    assert fake.keys() == real.keys()
    for method, parameters in fake.items():
        assert real[method][: len(parameters)] == parameters, method
        assert all("=" in left_out for left_out in real[method][len(parameters) :]), method
