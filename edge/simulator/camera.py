"""The two cameras over the simulated bench."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edge.config.scene import BENCH_VIEW, Alignment, Grid, Plant, Region, Surfaces
from edge.core.frames import Capture, Floats, Photo, Pixels, Thermal
from edge.simulator.bench import Bench, Moment
from edge.simulator.painting import Size, paint_photo, paint_thermal, through_thermal_camera
from edge.simulator.props import surface_sprite
from edge.simulator.sprites import Bytes, Matrix, SceneObject, placement
from edge.simulator.staging import floor_under, neighbours, plant_at, pot_at
from edge.vision.masks import JUDGED, OTHER

VIEW_WIDTH = 640.0  # mm of bench in a photo of one pot
POT_PITCH = 480.0  # mm between pots that share a view
WET_REGION: Region = (0.03, 0.04, 0.06, 0.08)
DRY_REGION: Region = (0.13, 0.04, 0.06, 0.08)
SURFACES = Surfaces(wet=WET_REGION, dry=DRY_REGION)
CONFOUNDING_LIGHT = {  # blue, green, red
    "A": (1.08, 1.04, 0.98),
    "B": (0.9, 0.92, 0.92),
    "C": (0.9, 1.02, 1.1),
    "D": (0.84, 0.76, 0.8),
}


@dataclass(frozen=True, kw_only=True)
class Optics:
    photo_size: Size = (640, 480)
    thermal_size: Size = (384, 288)
    alignment: Alignment = Alignment(x=0.52, y=0.485, width=0.94, degrees=2.5)  # noqa: RUF009
    jitter: float = 0.002  # of the alignment from pair to pair, as a share of the thermal width
    zoom_out: float = 1.0  # how many times more of the bench the photo takes in
    gap: tuple[float, float] = (430, 600)  # mm to the next pot; under 400, leaves may touch


@dataclass(frozen=True)
class Pair:
    """A photo and a thermal frame, with the truth. The masks hold 255, 128 and 0."""

    capture: Capture
    photo: Pixels
    thermal: Floats
    photo_labels: Bytes
    thermal_labels: Bytes
    true_thermal: Floats  # with no blur, noise or offset
    alignment: Alignment
    moments: list[Moment]  # of the judged plants


class Camera:
    def __init__(self, bench: Bench, optics: Optics | None = None) -> None:
        self.bench = bench
        self.optics = optics or Optics()

    def shoot(
        self, plant: str, day: int, *, alignment: Alignment | None = None, empty: bool = False
    ) -> Pair:
        """One pot, with its neighbours at the edges. A given alignment is used exactly."""
        bench, moment = self.bench, self.bench.moment(plant, day)
        seconds = (moment.taken.hour - 7) * 3600 + moment.taken.minute * 60
        things = pot_at(bench, moment, 0, 0)
        for other, x in neighbours(bench, plant, self.optics.gap):
            beside = bench.moment(other, day, seconds)
            things += pot_at(bench, beside, x, 0) + plant_at(bench, beside, x, 0, OTHER)
        if not empty:
            things += plant_at(bench, moment, 0, 0, JUDGED)
        # The camera never stops in quite the same spot.
        x, y, turn, height = bench.design.random("stop", day, bench.index[plant]).normal(size=4)
        scale = 1 + 0.005 * height
        pose = placement(4 * x, 4 * y, 1.5 * turn, scale, scale)
        return self.expose(plant, [moment], things, pose, VIEW_WIDTH, alignment)

    def grid(self, columns: int) -> list[Plant]:
        """Every plant, with its region in the photo that `shoot_bench` takes."""
        rows, width = self._bench_extent(columns)
        photo_width, photo_height = self.optics.photo_size
        wide = columns * POT_PITCH / (width * self.optics.zoom_out)
        tall = wide * rows / columns * photo_width / photo_height
        grid = Grid(rows=rows, columns=columns, region=((1 - wide) / 2, (1 - tall) / 2, wide, tall))
        regions = zip(self.bench.placed, grid.cells().values(), strict=False)
        return [Plant(id=plant, region=region) for plant, region in regions]

    def shoot_bench(self, day: int, columns: int, *, empty: Sequence[str] = ()) -> Pair:
        """All the pots in one view, from a fixed camera."""
        rows, width = self._bench_extent(columns)
        moments = [self.bench.moment(plant, day, 1800) for plant in self.bench.placed]
        things = []
        for n, moment in enumerate(moments):
            x = (n % columns - (columns - 1) / 2) * POT_PITCH
            y = (n // columns - (rows - 1) / 2) * POT_PITCH
            things += pot_at(self.bench, moment, x, y)
            if moment.plant not in empty:
                things += plant_at(self.bench, moment, x, y, JUDGED)
        things.sort(key=lambda thing: thing.label)  # no tag lies on a neighbour's leaf
        rack_y = 0 if rows % 2 else POT_PITCH / 2
        return self.expose(BENCH_VIEW, moments, things, placement(0, 0), width, None, rack_y)

    def _bench_extent(self, columns: int) -> tuple[int, float]:
        """The number of rows, and the width of bench that fits them into both frames."""
        rows = -(-len(self.bench.ids) // columns)
        width, height = self.optics.photo_size
        return rows, 1.1 * POT_PITCH * max(columns, rows * width / height)

    def expose(
        self,
        view: str,
        moments: list[Moment],
        things: list[SceneObject],
        pose: Matrix,
        view_width: float,
        alignment: Alignment | None,
        rack_y: float = 0,
    ) -> Pair:
        """Both frames of these things, from a photo that takes in `view_width` mm of bench."""
        bench, optics, moment = self.bench, self.optics, moments[0]
        random = bench.design.random("frame", moment.day, bench.index[moment.plant])
        light = self._light(moment, random)
        alignment = alignment or self._jittered(random)
        width, height = optics.photo_size
        scale = width / (view_width * optics.zoom_out)
        to_photo = placement((width - 1) / 2, (height - 1) / 2, 0, scale, scale) @ pose
        to_thermal = np.linalg.inv(self._thermal_to_photo(alignment)) @ to_photo
        if bench.design.surfaces:
            things = things + self._surfaces(moment, np.linalg.inv(to_thermal))
        floor = floor_under(bench, moment)
        floor = replace(floor, to_bench=placement(0, rack_y) @ floor.to_bench)
        photo, photo_labels = paint_photo(floor, things, to_photo, optics.photo_size, light)
        true, thermal_labels = paint_thermal(floor, things, to_thermal, optics.thermal_size)
        thermal = through_thermal_camera(true, moment.camera_offset_c, random)
        capture = Capture(
            view, moment.taken, Photo(photo, optics.photo_size), Thermal(thermal), bench.air(moment)
        )
        return Pair(capture, photo, thermal, photo_labels, thermal_labels, true, alignment, moments)

    def _light(self, moment: Moment, random: np.random.Generator) -> list[float]:
        """What automatic exposure and white balance leave of the changing daylight."""
        day_cast = self.bench.design.random("daylight", moment.day).normal(0, 0.012)
        cast = day_cast + random.normal(0, 0.01)
        gain = moment.sun**0.12 * random.normal(1, 0.03) * np.array([1 - cast, 1, 1 + cast])
        if self.bench.design.confounded:
            gain *= CONFOUNDING_LIGHT[moment.plant[0]]
        return [float(channel) for channel in gain]

    def _jittered(self, random: np.random.Generator) -> Alignment:
        fixed = self.optics.alignment
        x, y = random.normal(0, self.optics.jitter * fixed.width, 2).tolist()
        return Alignment(x=fixed.x + x, y=fixed.y + y, width=fixed.width, degrees=fixed.degrees)

    def _thermal_to_photo(self, alignment: Alignment) -> Matrix:
        (width, height), (columns, rows) = self.optics.photo_size, self.optics.thermal_size
        scale = alignment.width * width / columns
        x, y = alignment.x * width - 0.5, alignment.y * height - 0.5
        centred = placement(-(columns - 1) / 2, -(rows - 1) / 2)
        return placement(x, y, alignment.degrees, scale, scale) @ centred

    def _surfaces(self, moment: Moment, thermal_to_bench: Matrix) -> list[SceneObject]:
        """Each cloth is half as large again as the region that reads it."""
        sprite, (columns, rows) = surface_sprite(), self.optics.thermal_size
        cloths = (WET_REGION, moment.wet_c, 0.6), (DRY_REGION, moment.dry_c, 1.1)
        things = []
        for (left, top, wide, tall), celsius, shade in cloths:
            corner = (left - wide / 4) * columns, (top - tall / 4) * rows
            stretch = 1.5 * wide * columns / sprite.width, 1.5 * tall * rows / sprite.height
            to_bench = thermal_to_bench @ placement(*corner, 0, *stretch)
            things.append(SceneObject(sprite, to_bench, celsius, (shade, shade, shade)))
        return things
