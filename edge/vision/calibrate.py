"""The one alignment of a fixed rig."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from edge.errors import InputError
from edge.frames import Capture, Mask, Pixels
from edge.scene import Alignment
from edge.vision import checks
from edge.vision.align import CANDIDATES, CONVINCING, GOOD_ENOUGH, align
from edge.vision.edges import ThermalEdges
from edge.vision.photo import LARGEST_SIDE, vegetation_in_tiles
from edge.vision.search import HAND_HELD, NARROW_LENS, search

CALIBRATION_SIDE = LARGEST_SIDE  # the long side to decode photos at
AGREE = 0.05  # alignments agree if no part of the thermal frame moves by this share of its width
MOUNTINGS = (0, 180, 90, -90)


@dataclass(frozen=True)
class Calibration:
    alignment: Alignment
    quality: float
    pairs: int  # how many agree on it


def calibrate(captures: Sequence[Capture], segmenter: str | None = None) -> Calibration:
    """Search widely: a thermal view up to 8 times narrower, with its camera any way up."""
    fits: dict[Alignment, float] = {}
    problem = "no capture has both a photo and a thermal frame"
    for capture in captures:
        if not (capture.photo and capture.thermal):
            continue
        pixels = capture.photo.pixels
        if fault := checks.photo_problem(pixels) or checks.thermal_problem(capture.thermal):
            problem = fault
            continue
        leaves = vegetation_in_tiles(pixels, segmenter)
        quality, alignment = _best(pixels, leaves, ThermalEdges(capture.thermal.values))
        problem = "no plant's outline in the photo was found in the thermal frame"
        if alignment:
            fits[alignment] = quality
    if not fits:
        raise InputError(
            f"Cannot calibrate: {problem}. Put a well-watered plant with a clear outline "
            "where both cameras see it, in daylight."
        )
    common = common_alignment(fits) if len(fits) > 1 else next(iter(fits))
    if common is None:
        raise InputError(
            "Cannot calibrate: the pairs line up in different ways. Fix both cameras to one mount, "
            "at one height above the plants."
        )
    agreeing = [quality for one, quality in fits.items() if _apart(common, one) < AGREE]
    return Calibration(common, median(agreeing), len(agreeing))


def _best(pixels: Pixels, leaves: Mask, thermal: ThermalEdges) -> tuple[float, Alignment | None]:
    best: tuple[float, Alignment | None] = GOOD_ENOUGH, None
    for candidates in _searches(pixels, leaves, thermal):
        for candidate in candidates[:CANDIDATES]:
            fit = align(pixels, leaves, thermal, candidate)
            if fit.quality > best[0]:
                best = fit.quality, fit.placement.alignment(leaves.shape, thermal.shape)
        if best[0] >= CONVINCING:
            break
    return best


def _searches(pixels: Pixels, leaves: Mask, thermal: ThermalEdges) -> Iterator[list[Alignment]]:
    for degrees in MOUNTINGS:
        for limits in (HAND_HELD, NARROW_LENS):
            yield search(pixels, leaves, thermal.values, limits.mounted(degrees))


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
