"""The bench as one picture, for a phone's notification or a dashboard."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from edge.config.scene import Plant
from edge.core.frames import Pixels
from edge.core.payloads import State
from edge.report.layout import in_name_order, places
from edge.report.palette import LOOKS
from edge.report.words import headline, long_date, tile_name

MIN_WIDTH, MAX_SIDE = 720, 2000
MARGIN, HEADING, LEGEND = 24, 100, 64
_INK, _FAINT = "#1c2420", "#5c6660"
_FONT = cv2.FONT_HERSHEY_DUPLEX

Box = tuple[int, int, int, int]  # left, top, width, height


def bench_map(states: Sequence[State], plants: Mapping[str, Plant]) -> bytes:
    """A PNG, laid out as the bench is where the plants' places are known."""
    by_name = {state.plant: state for state in states}
    names = in_name_order({*by_name, *plants})
    across = max(math.ceil(math.sqrt(len(names))), min(len(names), 4))
    cells = places([plants.get(name, Plant(id=name)) for name in names]) or {
        name: divmod(index, across) for index, name in enumerate(names)
    }
    rows = 1 + max((row for row, _ in cells.values()), default=0)
    columns = 1 + max((column for _, column in cells.values()), default=0)
    roomy = min(max((MIN_WIDTH - 2 * MARGIN) // columns, 72), 168)
    side = max(min(roomy, MAX_SIDE // max(rows, columns)), 4)
    tall = side * 4 // 5
    width = max(MIN_WIDTH, columns * side + 2 * MARGIN)
    canvas = np.full((HEADING + rows * tall + LEGEND, width, 3), 255, np.uint8)

    _write(canvas, headline(states), (MARGIN, 20, width - 2 * MARGIN, 26), _INK, centred=False)
    if states:
        day = long_date(max(state.date for state in states))
        _write(canvas, day, (MARGIN, 62, width - 2 * MARGIN, 16), _FAINT, centred=False)
    for name, (row, column) in cells.items():
        box = MARGIN + column * side, HEADING + row * tall, side, tall
        _draw_plant(canvas, box, name, by_name.get(name))
    _draw_legend(canvas, states, top=HEADING + rows * tall + 14)
    return cv2.imencode(".png", canvas, [cv2.IMWRITE_PNG_COMPRESSION, 4])[1].tobytes()


def _draw_plant(canvas: Pixels, box: Box, name: str, state: State | None) -> None:
    look = LOOKS[state.stress if state else "unknown"]
    left, top, width, height = box
    gap = max(width // 16, 1)
    width, height = width - gap, height - gap
    canvas[top : top + height, left : left + width] = _bgr(look.fill)
    label = tile_name(name, max(width // 10, 5)) + "*" * bool(state and state.reference)
    line = height // 4
    _write(canvas, label, (left + 2, top + height // 6, width - 4, line), look.ink)
    _write(canvas, look.mark, (left, top + height * 7 // 12, width, line), look.ink)


def _draw_legend(canvas: Pixels, states: Sequence[State], top: int) -> None:
    counts = Counter(state.stress for state in states)
    step = (MIN_WIDTH - 2 * MARGIN) // len(LOOKS)
    for index, (stress, look) in enumerate(LOOKS.items()):
        left = MARGIN + index * step
        canvas[top : top + 30, left : left + step - 6] = _bgr(look.fill)
        text = f"{look.mark}  {look.word} {counts[stress]}"
        _write(canvas, text, (left + 4, top + 9, step - 14, 12), look.ink)


def _write(canvas: Pixels, text: str, box: Box, colour: str, centred: bool = True) -> None:
    """As large as fits the box. OpenCV 4 has only ASCII letters."""
    left, top, width, height = box
    text = "".join(letter if " " <= letter <= "~" else "?" for letter in text)
    natural = max(cv2.getTextSize(text, _FONT, 1, 1)[0][0], 1)
    scale = min(height / 22, width / natural)
    if scale > 0.2:
        indent = (width - cv2.getTextSize(text, _FONT, scale, 1)[0][0]) // 2 if centred else 0
        origin = left + indent, top + height
        cv2.putText(canvas, text, origin, _FONT, scale, _bgr(colour), 1, cv2.LINE_AA)


def _bgr(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:])[::-1])
