import pytest

from edge.config.devices import Bme280, Sht3x, Sht4x
from edge.core.frames import Air
from edge.hardware.air.i2c import AirSensor
from edge.hardware.device import DeviceError


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    def show(folder, **files):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name, value in files.items():
            (tmp_path / folder / name).write_text(f"{value}\n")
        return tmp_path / folder

    monkeypatch.setattr("edge.hardware.air.i2c.SYS", tmp_path)
    show("class/hwmon/hwmon0", name="cpu_thermal", temp1_input=61000)
    return show


@pytest.mark.parametrize("settings", [Sht3x(), Sht4x()])
def test_a_sensor_is_found_by_its_name(kernel, settings):
    kernel("class/hwmon/hwmon3", name=settings.type, temp1_input=-1250, humidity1_input=103000)
    assert AirSensor(settings).read().content == Air(-1.25, 100)


def test_the_bme280_gives_fractions(kernel):
    files = {"in_temp_input": 25310, "in_humidityrelative_input": "48500.000000000"}
    kernel("bus/iio/devices/iio:device0", name="bme280", **files)
    assert AirSensor(Bme280()).read().content == Air(25.31, 48.5)


def test_the_cpu_is_never_taken_for_the_air(kernel):
    with pytest.raises(DeviceError, match="dtoverlay=i2c-sensor,sht3x"):
        AirSensor(Sht3x())


@pytest.mark.parametrize("reading", [130000, -45000, "", "nan", None])
def test_a_bus_fault_gives_no_reading(kernel, reading):
    folder = kernel("class/hwmon/hwmon1", name="sht3x", temp1_input=reading, humidity1_input=50000)
    sensor = AirSensor(Sht3x())
    if reading is None:
        (folder / "temp1_input").unlink()
    with pytest.raises(DeviceError):
        sensor.read()
