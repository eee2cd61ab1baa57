"""What the frames show and how their files read: the part of the config a recording may carry."""

from typing import Annotated, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

MAX_PLANTS = 5000
BENCH_VIEW = "bench"

Share = Annotated[float, Meta(ge=0, le=1)]
Region = tuple[Share, Share, Share, Share]  # left, top, width, height, as shares of the picture
WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


class Section(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A block of the config. Its __post_init__ may raise ValueError with a remedy."""


def check_name(name: str, key: str = "name") -> None:
    """Names from the config become topic levels and file names."""
    if not (0 < len(name) <= 64 and name[0].isalnum()) or not all(
        letter.isalnum() or letter in "-_." for letter in name
    ):
        raise ValueError(
            f"{key} {name[:70]!r} is not allowed: use up to 64 letters, digits, - _ and ., "
            "starting with a letter or digit"
        )


def check_region(region: Region) -> None:
    left, top, width, height = region
    if min(width, height) <= 0 or max(left + width, top + height) > 1.001:
        raise ValueError(
            "a region is [left, top, width, height] and must lie inside the picture, from 0 to 1"
        )


class Plant(Section, frozen=True, kw_only=True):
    id: str
    reference: bool = False
    group: str = ""  # a species or batch; plants are compared only within one
    region: Region | None = None  # in the photo, or in the thermal frame where there is no photo
    view: str | None = None  # plants with the same view share a picture
    at: tuple[float, float] | None = None  # the gantry's machine X and Y, in mm

    def __post_init__(self) -> None:
        if self.region:
            check_region(self.region)

    def as_reference(self) -> "Plant":
        return replace(self, reference=True)

    @property
    def view_name(self) -> str:
        return self.view or (BENCH_VIEW if self.region else self.id)


class Grid(Section, frozen=True, kw_only=True):
    """Pots in rows and columns in one picture, named A01, A02, ... from the top left."""

    rows: Annotated[int, Meta(ge=1, le=26)]
    columns: Annotated[int, Meta(ge=1, le=99)]
    region: Region = WHOLE

    def __post_init__(self) -> None:
        check_region(self.region)

    def cells(self) -> dict[str, Region]:
        left, top, width, height = self.region
        width, height = width / self.columns, height / self.rows
        return {
            f"{chr(ord('A') + row)}{column + 1:02d}": (
                (left + column * width, top + row * height, width, height)
            )
            for row in range(self.rows)
            for column in range(self.columns)
        }


class Surfaces(Section, frozen=True, kw_only=True):
    """Reference surfaces, as regions of the thermal frame."""

    wet: Region | None = None
    dry: Region | None = None

    def __post_init__(self) -> None:
        for region in filter(None, (self.wet, self.dry)):
            check_region(region)


class Alignment(Section, frozen=True, kw_only=True):
    """Where the thermal frame lies in the photo, whatever their sizes in pixels."""

    x: float  # its centre, as a share of the photo's width
    y: float  # and of the photo's height
    width: Annotated[float, Meta(gt=0)]  # its width, as a share of the photo's
    degrees: float = 0.0  # how far it is turned clockwise


class Scene(Section, frozen=True, kw_only=True):
    pattern: str | None = None
    thermal_unit: str | None = None
    # After loading, this also holds the grid's cells. Empty means every plant that is found.
    plants: tuple[Plant, ...] = ()
    grid: Grid | None = None
    surfaces: Surfaces = Surfaces()
    alignment: Alignment | None = None  # given for a fixed, calibrated rig
    segmenter: str | None = None  # a fine-tuned .tflite file, in place of the shipped one

    def read_with(self, pattern: str | None, thermal_unit: str | None) -> Self:
        """With the command line's --pattern and --thermal-unit, where they are given."""
        unit = thermal_unit or self.thermal_unit
        return replace(self, pattern=pattern or self.pattern, thermal_unit=unit)

    def views(self) -> dict[str, list[Plant]]:
        views: dict[str, list[Plant]] = {}
        for plant in self.plants:
            views.setdefault(plant.view_name, []).append(plant)
        return views
