"""One look: what was measured of one plant at one moment. Stored, so new fields need defaults."""

from datetime import date, datetime, time
from typing import Literal

from msgspec import Struct

Flag = Literal["empty", "touching", "cut_off"]


class Colour(Struct, frozen=True):
    """The leaves' mean colour in CIELAB."""

    lightness: float
    a: float
    b: float


class Observation(Struct, frozen=True, kw_only=True, omit_defaults=True):
    plant: str
    taken: datetime  # the rig's local wall clock, with no zone

    # Why a frame that was expected gives no evidence, in a grower's words.
    photo_problem: str | None = None
    thermal_problem: str | None = None
    flags: tuple[Flag, ...] = ()

    cover: float | None = None  # the plant's share of the photo; None unless the photo is usable
    colour: Colour | None = None
    # From a table. Each size may be in any one unit.
    area: float | None = None
    height: float | None = None
    width: float | None = None
    solidity: float | None = None
    hue: float | None = None  # degrees
    treatment: str | None = None  # kept for the export; no verdict reads it

    canopy_c: float | None = None  # None unless the thermal frame is usable and in degrees
    canopy_minus_air_c: float | None = None  # from a table that gives only the difference
    canopy_spread_c: float | None = None
    minus_contour_c: float | None = None  # the canopy less the band along its outline
    surroundings_c: float | None = None  # the typical temperature of what is not plant
    floor_c: float | None = None  # the same around this plant alone, in a view of several
    alignment_quality: float | None = None
    thermal_digest: str | None = None  # equal digests mean a frozen camera
    photo_digest: str | None = None

    wet_c: float | None = None
    dry_c: float | None = None
    cwsi: float | None = None  # from wet and dry surfaces in this frame; holds for raw counts too
    air_c: float | None = None
    humidity_percent: float | None = None

    @property
    def day(self) -> date:
        return self.taken.date()

    @property
    def has_photo(self) -> bool:
        sizes = self.cover, self.area, self.height, self.width, self.solidity, self.hue
        return sizes.count(None) < len(sizes)

    @property
    def has_thermal(self) -> bool:
        return not (self.canopy_c is None and self.cwsi is None and self.canopy_minus_air_c is None)

    @property
    def problems(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (self.photo_problem, self.thermal_problem))))

    def merit(self, start: time = time(7), end: time = time(10)) -> tuple[int, datetime]:
        """The models vote once a day, on the plant's look with the highest merit.

        More evidence wins, then being inside the morning window, then being newer.
        """
        evidence = self.has_photo + self.has_thermal
        return 2 * evidence + (start <= self.taken.time() <= end), self.taken


def rounded(value: float | None, digits: int = 3) -> float | None:
    return None if value is None else round(value, digits)
