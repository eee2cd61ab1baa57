"""The one alignment of a fixed rig."""

from collections.abc import Iterable
from statistics import median

from edge.scene import Alignment

AGREE = 0.05  # alignments agree if no part of the thermal frame moves by this share of its width


def common_alignment(alignments: Iterable[Alignment | None]) -> Alignment | None:
    """The alignment that most pairs share, or None if they differ, as hand-held pairs do."""
    found = [alignment for alignment in alignments if alignment]
    groups = [[other for other in found if _apart(one, other) < AGREE] for one in found]
    agreeing = max(groups, key=len, default=[])
    if len(agreeing) < 2 or len(agreeing) <= len(found) / 2:
        return None
    return _typical(agreeing)


def _typical(alignments: list[Alignment]) -> Alignment:
    first = alignments[0].degrees
    return Alignment(
        x=median(one.x for one in alignments),
        y=median(one.y for one in alignments),
        width=median(one.width for one in alignments),
        degrees=first + median(_turn(first, one.degrees) for one in alignments),
    )


def _turn(start: float, end: float) -> float:
    return (end - start + 180) % 360 - 180


def _apart(one: Alignment, other: Alignment) -> float:
    shift = abs(complex(one.x - other.x, one.y - other.y)) / one.width
    stretch = complex(other.width / one.width - 1, _turn(one.degrees, other.degrees) / 57.3)
    return shift + abs(stretch) / 2
