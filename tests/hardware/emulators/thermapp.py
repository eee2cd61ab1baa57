"""A Therm-App behind a pyusb backend, so that pyusb itself is exercised too.

The response to temperature is invented. The quirks of the stream are as others have reported.
"""

import errno
import struct
from array import array
from types import SimpleNamespace

import numpy as np
import usb.backend
import usb.core

SERIAL = 215324084
SHAPE = (288, 384)
COUNTS_PER_KELVIN, ZERO_C, COUNTS_PER_BIAS, COUNTS_PER_FPA = 30.0, 25.0, 24, 0.5
MARKER = (0xA5A5, 0xA5A5, 0xA5A5, 0xA5D5)
FACTORY_BLOCK = (*MARKER, 2, 38324, 3285, 4, 118, 288, 384, 288, 384, 25, 30412, 14603)
FACTORY_BLOCK += (1884, 2949, 1475, 2048, 2949, 2949, 0, 1392, 2949, 64, 12052, 0, 250, 2, 0, 0)

_random = np.random.default_rng(1)
PATTERN = _random.normal(0, 50, SHAPE).astype(np.float32)
BAD = _random.random(SHAPE) < 55 / PATTERN.size
BAD[0, 0] = True
NOISE = _random.normal(0, 3, (2 * SHAPE[0], SHAPE[1])).astype(np.float32)


def write_factory_files(parent, form=1, vmax=1580):
    """The exact inverse of the emulator's response."""
    folder = parent / str(SERIAL)
    folder.mkdir(parents=True)
    (folder / "0.bin").write_bytes(struct.pack("<3H", form, 1, 1).ljust(152, b"\0"))
    block = struct.pack("<32H2H9f", *FACTORY_BLOCK, 1300, vmax, 0.25, *[0] * 8)
    (folder / "11.bin").write_bytes(block if form else struct.pack("<32d", *FACTORY_BLOCK))
    gain = 100 / COUNTS_PER_KELVIN
    offset = COUNTS_PER_BIAS * 1520 + COUNTS_PER_FPA * 17500 - 1024 - PATTERN.astype(float)
    maps = {1: 1, 5: gain, 6: 100 * ZERO_C + gain * offset}
    maps |= {2: -gain * COUNTS_PER_FPA, 8: -gain * COUNTS_PER_BIAS}
    for number in range(1, 11):
        values = np.where(BAD, 0, maps.get(number, 0)).astype("<f4" if form else "<f8")
        values.tofile(folder / f"{number}.bin")
    return folder


class ThermAppDevice(usb.backend.IBackend):
    def __init__(self, world, monkeypatch):
        self.world = world
        self.plugged, self.in_use, self.permitted = True, False, True
        self.covered = self.silent = False
        self.cut_every = 7
        self.fpa = 17500
        self.block = [*FACTORY_BLOCK[:4], 1, *FACTORY_BLOCK[5:]]
        self.blocks_written, self.frames_sent = [], 0
        self._biases = []
        self._stream = bytearray(b"\xff" * 512)
        monkeypatch.setattr("usb.backend.libusb1.get_backend", lambda: self)

    def unplug(self):
        self.plugged = False

    def enumerate_devices(self):
        return [0] if self.plugged else []

    def get_device_descriptor(self, dev):
        return _Descriptor(idVendor=0x1772, idProduct=2, bNumConfigurations=1, port_numbers=None)

    def get_configuration_descriptor(self, dev, config):
        return _Descriptor(bConfigurationValue=1, bNumInterfaces=1)

    def get_interface_descriptor(self, dev, intf, alt, config):
        if alt:
            raise IndexError
        return _Descriptor(bNumEndpoints=2)

    def get_endpoint_descriptor(self, dev, ep, intf, alt, config):
        return _Descriptor(bEndpointAddress=(0x02, 0x81)[ep], bmAttributes=2)

    def open_device(self, dev):
        if not self.permitted:
            raise usb.core.USBError("Access denied", -3, errno.EACCES)
        self.in_use = True
        return self

    def close_device(self, handle):
        self.in_use = False

    def set_configuration(self, handle, value):
        assert value == 1

    def claim_interface(self, handle, interface):
        assert interface == 0

    def release_interface(self, handle, interface):
        pass

    def bulk_write(self, handle, endpoint, interface, data, timeout):
        self._check_plug()
        words = struct.unpack("<32H", data)
        assert endpoint == 0x02 and words[:4] == MARKER
        self.blocks_written.append(words)
        if len(self.blocks_written) % 5 != 1 or words[4] == 1:  # some writes are lost
            self.block = list(words)
        return len(data)

    def bulk_read(self, handle, endpoint, interface, buffer, timeout):
        self._check_plug()
        assert endpoint == 0x81 and len(buffer) % 512 == 0 and len(buffer) <= 65536
        if self.silent or self.block[4] != 2:
            raise usb.core.USBTimeoutError("Operation timed out", -7, errno.ETIMEDOUT)
        while len(self._stream) < len(buffer) + 221_696:  # so a frame from before a pause waits
            self._stream += self._next_frame()
        buffer[:] = array("B", self._stream[: len(buffer)])
        del self._stream[: len(buffer)]
        return len(buffer)

    def _check_plug(self):
        if not self.plugged:
            raise usb.core.USBError("No such device", -4, errno.ENODEV)

    def _next_frame(self):
        self.frames_sent += 1
        # A new bias reaches the pixels two frames before it reaches the header.
        self._biases = [*(self._biases or [self.block[18]] * 3)[-2:], self.block[18]]
        fpa = self.fpa + self.frames_sent % 3 - 1
        words = list(self.block)
        words[5:9], words[15], words[18] = FACTORY_BLOCK[5:9], fpa, self._biases[0]
        words[26], words[29], words[31] = self.frames_sent % 65536, 2, 0
        header = struct.pack("<32H", *words)
        frame = header + self._pixels(self._biases[-1], words[28]).tobytes() + b"\xff" * 448
        if self.frames_sent == 1:
            return (header + frame)[: len(frame)]
        if self.frames_sent % self.cut_every == 0:
            return frame[:100_352]
        return frame + b"\xff" * 2560 * (self.frames_sent % 4 == 0)

    def _pixels(self, bias, level):
        celsius = 27 if self.covered else self.world.celsius(*SHAPE[::-1])
        row = self.frames_sent * 37 % SHAPE[0]
        mean = 1024 + COUNTS_PER_BIAS * (bias - 1520) + 8 * (250 - level)
        mean += COUNTS_PER_FPA * (self.fpa - 17500)
        counts = COUNTS_PER_KELVIN * (celsius - ZERO_C) + mean + PATTERN + NOISE[row : row + 288]
        counts[BAD] = 4095
        return counts.round().clip(0, 4095).astype("<u2")


class _Descriptor(SimpleNamespace):
    def __getattr__(self, name):
        return 0
