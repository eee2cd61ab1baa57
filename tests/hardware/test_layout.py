import pytest

from edge.config.devices import PiCamera, Simulated, SimulatedCamera
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.hardware.layout import check_devices

A, B = Plant(id="A", at=(-10, -10), reference=True), Plant(id="B", at=(-300, -10))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"camera": None}, "no camera"),
        ({"plants": ()}, "no plants"),
        ({"camera": PiCamera()}, "no real gantry"),
        ({"camera": PiCamera(), "gantry": Simulated()}, "no real gantry"),
        ({"gantry": Simulated(), "plants": (A, Plant(id="C"))}, "C has no station"),
        ({"gantry": Simulated(), "plants": (A, Plant(id="C", at=A.at))}, "same `at`"),
        ({"camera": SimulatedCamera(thirsty=("Z",))}, "names Z"),
    ],
)
def test_a_config_that_could_mix_plants_up_is_refused(keys, words):
    good = {"rig": "r", "plants": (A, B), "camera": SimulatedCamera()}
    check_devices(Config(**good))
    with pytest.raises(InputError, match=words):
        check_devices(Config(**good | keys))
