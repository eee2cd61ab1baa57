"""Whether pairs line up in the same way, as those of a fixed rig do."""

from collections import deque
from collections.abc import Iterable
from statistics import median

from edge.scene import Alignment

AGREE = 0.05  # alignments agree if no part of the thermal frame moves by this share of its width
TRIAL_PAIRS = 4  # aligned from scratch, to learn whether the cameras are fixed to each other


class AlignmentPrior:
    """Learns where the thermal frame lies in the photo, if it stays put, to spare the search."""

    def __init__(self) -> None:
        self.value: Alignment | None = None
        self._found: deque[Alignment] = deque(maxlen=TRIAL_PAIRS)

    def learn(self, alignment: Alignment | None) -> None:
        if self.value is None and alignment is not None:
            self._found.append(alignment)
            if len(self._found) == TRIAL_PAIRS:
                self.value = common_alignment(list(self._found))


def common_alignment(alignments: Iterable[Alignment | None]) -> Alignment | None:
    """The alignment that most pairs share, or None if they differ, as hand-held pairs do."""
    found = [alignment for alignment in alignments if alignment]
    groups = [[other for other in found if agree(one, other)] for one in found]
    agreeing = max(groups, key=len, default=[])
    if len(agreeing) < 2 or len(agreeing) <= len(found) / 2:
        return None
    return _typical(agreeing)


def agree(one: Alignment, other: Alignment) -> bool:
    shift = abs(complex(one.x - other.x, one.y - other.y)) / one.width
    stretch = complex(other.width / one.width - 1, _turn(one.degrees, other.degrees) / 57.3)
    return shift + abs(stretch) / 2 < AGREE


def _typical(alignments: list[Alignment]) -> Alignment:
    first = alignments[0].degrees
    return Alignment(
        x=round(median(one.x for one in alignments), 5),
        y=round(median(one.y for one in alignments), 5),
        width=round(median(one.width for one in alignments), 5),
        degrees=round(first + median(_turn(first, one.degrees) for one in alignments), 3),
    )


def _turn(start: float, end: float) -> float:
    return (end - start + 180) % 360 - 180
