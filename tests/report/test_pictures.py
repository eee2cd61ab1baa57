from datetime import date

import cv2
import numpy as np
import pytest

from edge.config.scene import Grid, Plant
from edge.core.frames import PlantFrames, Thermal
from edge.core.payloads import State
from edge.report.bench_map import bench_map
from edge.report.layout import in_name_order, places
from edge.report.palette import LOOKS
from edge.report.thumbnails import thumbnails, unpack_thermal
from edge.report.words import headline
from tests.recordings.samples import scene_c


def state(name, stress):
    stressed = None if stress == "unknown" else stress != "none"
    return State(plant=name, date=date(2026, 9, 1), stress=stress, stressed=stressed, reason="")


def test_a_thermal_thumbnail_keeps_its_degrees_and_its_outline():
    celsius = scene_c(384, 288, level=-6).astype(np.float32)
    y, x = np.mgrid[:288, :384]
    leaf = np.hypot(x - 192, y - 144) < 65
    photo, packed = thumbnails(PlantFrames(thermal=Thermal(celsius), thermal_mask=leaf))
    crop = unpack_thermal(packed)
    assert photo is None and len(packed) < 3000
    assert crop.thermal.values[crop.mask].mean() == pytest.approx(celsius[leaf].mean(), abs=0.05)


def test_places_follow_regions_and_gantry_stops():
    grid = [Plant(id=name, region=cell) for name, cell in Grid(rows=2, columns=3).cells().items()]
    assert places(grid)["B03"] == (1, 2)
    stops = [Plant(id="near", at=(0, 0)), Plant(id="far", at=(4, 300)), Plant(id="b", at=(300, 6))]
    assert places(stops) == {"far": (0, 0), "near": (1, 0), "b": (1, 1)}
    assert places([*stops, Plant(id="nowhere")]) is None
    assert places([*stops, Plant(id="on top", at=(1, 1))]) is None
    assert in_name_order(["pot10", "Pot2"]) == ["Pot2", "pot10"]


def decoded(png):
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR)


def test_the_map_draws_each_plant_where_it_stands():
    plants = {"a": Plant(id="a", at=(300, 0)), "é\0": Plant(id="é\0", at=(0, 0))}
    picture = decoded(bench_map([state("a", "severe"), state("é\0", "none")], plants))[:-64]

    def middle(stress):
        colour = list(bytes.fromhex(LOOKS[stress].fill[1:])[::-1])
        return np.nonzero((picture == colour).all(axis=2))[1].mean()

    assert middle("none") < middle("severe")


@pytest.mark.parametrize("count", [0, 5000])
def test_the_map_is_bounded(count):
    png = bench_map([state(f"P{n}", "mild") for n in range(count)], {})
    assert max(decoded(png).shape) < 2200 and len(png) < 1_000_000


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        (["none", "none"], "All 2 plants are fine"),
        (["none", "unknown"], "1 fine, 1 not judged"),
        (["unknown"], "No plant could be judged"),
        (["mild", "unknown"], "1 of 2 plants needs water"),
    ],
)
def test_headlines(levels, words):
    assert headline([state("p", level) for level in levels]) == words
