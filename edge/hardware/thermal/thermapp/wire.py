"""The Therm-App's 64-byte block and its frames. No I/O."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

HEIGHT, WIDTH = 288, 384
MARKER = bytes.fromhex("a5a5a5a5a5a5d5a5")
BLOCK = struct.Struct("<32H")
PIXELS_END = BLOCK.size + 2 * HEIGHT * WIDTH
FULL_SCALE = 4095

# Word numbers in the block.
MODE, SERIAL_LOW, SERIAL_HIGH, FPA, BIAS, PIXEL_OFFSET, LEVEL = 4, 5, 6, 15, 18, 25, 28
FACTORY_WORDS = (*range(16, 25), *range(28, 32))
IDLE = 1

START_BLOCK = BLOCK.unpack(
    bytes.fromhex(
        "a5a5a5a5a5a5d5a5 0200000000000000 0000200180012001 8001190000000000"
        "5c07850bf4050008 850b850b00007005 850b400000000000 500003000000ff0f"
    )
)


@dataclass(frozen=True)
class Frame:
    words: tuple[int, ...]
    pixels: NDArray[np.uint16]

    @property
    def serial(self) -> int:
        return self.words[SERIAL_LOW] + 65536 * self.words[SERIAL_HIGH]


class FrameReader:
    """Finds whole frames. They have no checksum, but pixels have 12 bits and a marker has 16."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> Iterator[Frame]:
        buffer = self._buffer
        buffer += data
        while (start := buffer.find(MARKER)) >= 0:
            del buffer[:start]
            if len(buffer) < PIXELS_END + 2:
                return
            frame = _parse(bytes(buffer[: PIXELS_END + 2]))
            del buffer[: PIXELS_END if frame else 1]
            if frame:
                yield frame
        del buffer[: 1 - len(MARKER)]


def _parse(data: bytes) -> Frame | None:
    words = BLOCK.unpack_from(data)
    if words[9:13] != (HEIGHT, WIDTH, HEIGHT, WIDTH) or words[PIXEL_OFFSET] != BLOCK.size:
        return None
    pixels = np.frombuffer(data, "<u2", HEIGHT * WIDTH, BLOCK.size).reshape(HEIGHT, WIDTH)
    # A cut frame holds padding or the next marker; one spliced to another lacks its own padding.
    if pixels.max() > FULL_SCALE or data[PIXELS_END:] != b"\xff\xff":
        return None
    return Frame(words, pixels)
