"""A thermal camera behind a bridge that speaks our serial protocol."""

import random
import struct
import time
from collections.abc import Iterator

import numpy as np

from edge.config.devices import SerialThermal
from edge.core.frames import Thermal
from edge.hardware.device import DeviceError, Reading
from edge.hardware.serial_port import SerialPort
from edge.hardware.thermal.averaging import Counts, average, to_thermal
from edge.hardware.thermal.serial_packets import VERSION, Kind, Packet, PacketReader

SILENCE_SECONDS = 2.0
BUSY_SECONDS = 0.2
ATTEMPTS = 4

_FRAME_HEADER = struct.Struct("<HHB3x")  # width, height, unit
_CENTI_CELSIUS, _COUNTS = 1, 0
_PIXEL_TYPES = {_CENTI_CELSIUS: "<i2", _COUNTS: "<u2"}
_BRIDGE_REMEDY = "check the bridge against firmware_notes/serial-protocol.md"


def parse_frame(payload: bytes) -> Counts:
    """Signed pixels are in 0.01 °C; unsigned ones are raw counts."""
    if len(payload) >= _FRAME_HEADER.size:
        width, height, unit = _FRAME_HEADER.unpack_from(payload)
        pixels = payload[_FRAME_HEADER.size :]
        if unit in _PIXEL_TYPES and pixels and len(pixels) == 2 * width * height:
            return np.frombuffer(pixels, _PIXEL_TYPES[unit]).reshape(height, width)
    raise DeviceError("sends frames whose size or unit makes no sense", _BRIDGE_REMEDY)


class SerialThermalDriver:
    def __init__(self, settings: SerialThermal) -> None:
        self._settings = settings
        self._port = SerialPort(settings.port, settings.baud)
        self._tag = random.getrandbits(16)  # an answer to an earlier process must not match
        first = self._frame()
        self._format = first.shape, first.dtype

    def read(self) -> Reading[Thermal]:
        values = average(self._frames(), self._settings.frames)
        celsius = self._format[1].kind == "i"
        if celsius:
            values = values / np.float32(100)
        thermal = to_thermal(values, self._settings, celsius=celsius)
        return Reading(thermal, {"frames": self._settings.frames})

    def close(self) -> None:
        self._port.close()

    def _frames(self) -> Iterator[Counts]:
        while True:
            frame = self._frame()
            if (frame.shape, frame.dtype) != self._format:
                raise DeviceError("changed the size or unit of its frames", _BRIDGE_REMEDY)
            yield frame

    def _frame(self) -> Counts:
        failures = 0
        while failures < ATTEMPTS:
            match answer := self._request_frame():
                case Packet(version=version) if version != VERSION:
                    raise DeviceError(f"speaks version {version} of the protocol", _BRIDGE_REMEDY)
                case Packet(kind=Kind.FRAME):
                    return parse_frame(answer.payload)
                case Packet(kind=Kind.FAULT):
                    text = answer.payload[:120].decode("ascii", "replace")
                    raise DeviceError(f"reports a fault: {text!r}")
                case Packet(kind=Kind.BUSY):
                    time.sleep(BUSY_SECONDS)
                case _:
                    failures += 1
        raise DeviceError("sends no whole frame", "check its cable, `port` and `baud`")

    def _request_frame(self) -> Packet | None:
        self._tag = (self._tag + 1) % 65536
        self._port.write(Packet(Kind.REQUEST, self._tag).encode())
        reader = PacketReader()
        last_received = time.monotonic()
        while time.monotonic() - last_received < SILENCE_SECONDS:
            if data := self._port.read():
                last_received = time.monotonic()
            for packet in reader.feed(data):
                if packet.tag == self._tag:
                    return packet
        return None
