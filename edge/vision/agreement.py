"""Whether pairs line up in the same way, as those of a fixed rig do."""

from collections.abc import Iterable
from statistics import median

from msgspec import Struct

from edge.config.scene import Alignment

AGREE = 0.05  # alignments agree if no part of the thermal frame moves by this share of its width
DRIFT = 0.01  # likewise; a learned alignment follows the cameras once they have moved this far
TRIAL_PAIRS = 4  # that must mostly agree to show that the cameras are fixed to each other


class LearnedAlignment(Struct, frozen=True):
    """Where the thermal frame lies in the photo, for as long as it stays put."""

    alignment: Alignment | None = None
    recent: tuple[Alignment, ...] = ()

    def after(self, found: Alignment | None) -> "LearnedAlignment":
        """With one more pair, which teaches nothing unless its own edges lined it up."""
        if found is None:
            return self
        recent = (*self.recent, found)[-TRIAL_PAIRS:]
        common = common_alignment(recent) if len(recent) == TRIAL_PAIRS else None
        steady = common and self.alignment and agree(self.alignment, common, DRIFT)
        return LearnedAlignment(self.alignment if steady else common, recent)


def common_alignment(alignments: Iterable[Alignment | None]) -> Alignment | None:
    """The alignment that most pairs share, or None if they differ, as hand-held pairs do."""
    found = [alignment for alignment in alignments if alignment]
    groups = [[other for other in found if agree(one, other)] for one in found]
    agreeing = max(groups, key=len, default=[])
    if len(agreeing) < 2 or len(agreeing) <= len(found) / 2:
        return None
    return _typical(agreeing)


def agree(one: Alignment, other: Alignment, within: float = AGREE) -> bool:
    shift = abs(complex(one.x - other.x, one.y - other.y)) / one.width
    stretch = complex(other.width / one.width - 1, _turn(one.degrees, other.degrees) / 57.3)
    return shift + abs(stretch) / 2 < within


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
