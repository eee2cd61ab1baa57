"""A serial thermal bridge, written from the specification and sharing no code with the driver."""

import binascii
import struct

from tests.hardware.emulators.terminal import Terminal


def packet(kind, tag, payload=b"", version=1):
    header = b"THRM" + struct.pack("<BBHI", version, kind, tag, len(payload))
    return b"".join(part + struct.pack("<I", binascii.crc32(part)) for part in (header, payload))


class Bridge(Terminal):
    """Each request takes the next of `failures`; `always` applies when they have run out."""

    def __init__(self, port, world, size=(384, 288), unit=1):
        self.world, self.size, self.unit = world, size, unit
        self.failures, self.always = [], None
        self._heard = self._last = b""
        super().__init__(port)

    def hear(self, data):
        self._heard += data
        while len(self._heard) >= 20:
            request, self._heard = self._heard[:20], self._heard[20:]
            tag = int.from_bytes(request[6:8], "little")
            if request == packet(1, tag):
                self.print_wrapped(
                    self._answer(tag, self.failures.pop(0) if self.failures else self.always)
                )

    def _answer(self, tag, failure):
        earlier = self._last
        if failure != "frozen":
            hundredths = (self.world.noisy_celsius(*self.size) * 100).round().astype("<i2")
            self._last = struct.pack("<HHB3x", *self.size, self.unit) + hundredths.tobytes()
        good = packet(2, tag, self._last)
        return {
            "boot text": b"ets Jul 29 2019 THRM rst:0x1\r\n" + good,
            "flipped bit": good[:999] + bytes([good[999] ^ 0x40]) + good[1000:],
            "cut": good[: len(good) // 2],
            "late answer": packet(2, (tag - 1) % 65536, earlier) + good,
            "silent": b"",
            "busy": packet(3, tag),
            "fault": packet(4, tag, b"sensor missing\x1b[2J"),
            "newer": packet(2, tag, self._last, version=2),
            "wrong size": packet(2, tag, self._last[:-2]),
        }.get(failure, good)
