"""The packets of the serial thermal protocol. firmware_notes/serial-protocol.md specifies it."""

import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

MAGIC = b"THRM"
VERSION = 1
MAX_PAYLOAD = 1 << 20

_HEADER = struct.Struct("<4sBBHI")  # magic, version, kind, tag, payload length
_CRC = struct.Struct("<I")
_PAYLOAD_AT = _HEADER.size + _CRC.size


class Kind(IntEnum):
    REQUEST = 1
    FRAME = 2
    BUSY = 3
    FAULT = 4


@dataclass(frozen=True)
class Packet:
    kind: int
    tag: int
    payload: bytes = b""
    version: int = VERSION

    def encode(self) -> bytes:
        header = _HEADER.pack(MAGIC, self.version, self.kind, self.tag, len(self.payload))
        return _with_crc(header) + _with_crc(self.payload)


def _with_crc(data: bytes) -> bytes:
    return data + _CRC.pack(zlib.crc32(data))


class PacketReader:
    """Finds whole packets among noise and damaged ones."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Packet]:
        buffer = self._buffer
        buffer += data
        while (start := buffer.find(MAGIC)) >= 0:
            del buffer[:start]
            if len(buffer) < _PAYLOAD_AT:
                return
            _, version, kind, tag, length = _HEADER.unpack_from(buffer)
            end = _PAYLOAD_AT + length + _CRC.size
            if length <= MAX_PAYLOAD and self._intact(0, _PAYLOAD_AT):
                if len(buffer) < end:
                    return
                if self._intact(_PAYLOAD_AT, end):
                    payload = bytes(buffer[_PAYLOAD_AT : end - _CRC.size])
                    del buffer[:end]
                    yield Packet(kind, tag, payload, version)
                    continue
            del buffer[:1]  # a good packet may begin inside a cut one
        del buffer[: 1 - len(MAGIC)]

    def _intact(self, start: int, end: int) -> bool:
        return _with_crc(bytes(self._buffer[start : end - _CRC.size])) == self._buffer[start:end]
