"""Where each plant goes on the map of the bench."""

import re
from collections.abc import Iterable, Sequence

from edge.config.scene import WHOLE, Plant

Cell = tuple[int, int]  # row and column, from the top left

SAME_STOP_MM = 20


def in_name_order(names: Iterable[str]) -> list[str]:
    """As people count: pot2 before pot10."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name.casefold()))


def places(plants: Sequence[Plant]) -> dict[str, Cell] | None:
    """Rows and columns from regions and gantry stops. None if they do not make a tidy grid."""
    if not plants or not all(plant.at or plant.region for plant in plants):
        return None
    regions = [plant.region or WHOLE for plant in plants]
    stops = [plant.at or (0.0, 0.0) for plant in plants]
    narrowest, lowest = min(r[2] for r in regions), min(r[3] for r in regions)
    columns = _lanes(
        _bands([x for x, _ in stops], SAME_STOP_MM),
        _bands([left + width / 2 for left, _, width, _ in regions], narrowest / 2),
    )
    rows = _lanes(
        _bands([-y for _, y in stops], SAME_STOP_MM),  # a machine's Y points away from you
        _bands([top + height / 2 for _, top, _, height in regions], lowest / 2),
    )
    cells = list(zip(rows, columns, strict=True))
    mostly_empty = (max(rows) + 1) * (max(columns) + 1) > 4 * len(plants)
    if mostly_empty or len(set(cells)) < len(plants):
        return None
    return {plant.id: cell for plant, cell in zip(plants, cells, strict=True)}


def _bands(positions: Sequence[float], tolerance: float) -> list[float]:
    """Each position, moved back to the first of those that lie in line with it."""
    starts: dict[float, float] = {}
    start = min(positions)
    for position in sorted(positions):
        start = starts[position] = start if position - start <= tolerance else position
    return [starts[position] for position in positions]


def _lanes(coarse: Sequence[float], fine: Sequence[float]) -> list[int]:
    keys = list(zip(coarse, fine, strict=True))
    numbers = {key: number for number, key in enumerate(sorted(set(keys)))}
    return [numbers[key] for key in keys]
