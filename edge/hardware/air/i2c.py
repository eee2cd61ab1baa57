"""Air temperature and humidity, from the files of the kernel's own I2C drivers."""

import contextlib
from pathlib import Path

from edge.config.devices import Device
from edge.core.frames import Air
from edge.hardware.device import DeviceError, Reading

SYS = Path("/sys")

_HWMON = ("class/hwmon/*/name", "temp1_input", "humidity1_input")
_IIO = ("bus/iio/devices/*/name", "in_temp_input", "in_humidityrelative_input")
_FILES = {"sht3x": _HWMON, "sht4x": _HWMON, "bme280": _IIO}


class AirSensor:
    def __init__(self, settings: Device) -> None:
        names, *files = _FILES[settings.type]
        # By name: the numbers change between boots, and the Pi's CPU has a temp1_input too.
        for name in sorted(SYS.glob(names)):
            with contextlib.suppress(OSError):  # another device may vanish as we look
                if name.read_text().strip() == settings.type:
                    self._files = [name.with_name(file) for file in files]
                    return
        raise DeviceError(
            "is not connected",
            f"check its wires, put dtparam=i2c_arm=on and dtoverlay=i2c-sensor,{settings.type} "
            "in /boot/firmware/config.txt, and reboot",
        )

    def read(self) -> Reading[Air]:
        try:
            celsius, humidity = (float(file.read_text()) / 1000 for file in self._files)
        except (OSError, ValueError):
            raise DeviceError("cannot be read", "check its wires, and keep them short") from None
        # A sensor that has lost its bus reports the ends of its scale.
        if not (-30 <= celsius <= 70 and 0 < humidity <= 110):
            raise DeviceError(
                f"reads {celsius:.0f} °C and {humidity:.0f} %, which cannot be right",
                "dry it and check its wires",
            )
        return Reading(Air(celsius, min(humidity, 100)), {})

    def close(self) -> None:
        pass
