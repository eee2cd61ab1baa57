from datetime import date, datetime

import cv2
import numpy as np
import pytest

from edge.core.frames import PlantFrames, Thermal
from edge.core.observation import Observation
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera
from edge.simulator.design import Design
from edge.stress.models.bundle import last_days
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from edge.stress.models.out_of_distribution import photo_descriptor
from edge.stress.models.pictures import Canopy, PhotoCrop, ThermalCrop
from edge.stress.models.tabular_features import LIMIT, Scale, TabularFeatures, measure


def square(left, top, side, scale=1, offset_c=0.0):
    mask = np.zeros((120 * scale, 160 * scale), bool)
    mask[top * scale : (top + side) * scale, left * scale : (left + side) * scale] = True
    thermal = np.where(mask, 30 + np.arange(mask.shape[1]) / 20, 45).astype(np.float32) + offset_c
    return PlantFrames(np.full((*mask.shape, 3), 90, np.uint8), mask, Thermal(thermal), mask)


def test_a_crop_keeps_true_size_wherever_the_plant_stands_and_whatever_the_resolution():
    crop = PhotoCrop(32, 32, frame_side=80)
    first = crop.draw(square(10, 10, 40))
    assert np.count_nonzero(first[..., 0]) == 20 * 20
    assert np.array_equal(crop.draw(square(100, 60, 40, scale=4)), first)
    assert np.count_nonzero(crop.draw(square(10, 10, 20))[..., 0]) == 10 * 10


def test_a_thermal_crop_shows_the_pattern_but_not_the_cameras_offset():
    crop = ThermalCrop(48, 48, frame_side=160)
    plain, offset = (crop.draw(square(10, 10, 40, offset_c=c)).astype(int) for c in (0, 3))
    assert np.abs(plain - offset).max() <= 1
    assert plain[24, 40, 0] - plain[24, 10, 0] == pytest.approx(24, abs=1)


def test_raw_counts_are_not_taken_for_degrees():
    frames = square(10, 10, 40)
    counts = PlantFrames(
        thermal=Thermal(frames.thermal.values, False), thermal_mask=frames.photo_mask
    )
    assert ThermalCrop(48, 48, 160).draw(counts) is None


def test_a_canopy_looks_the_same_in_other_light():
    photo = np.random.default_rng(0).integers(20, 120, (48, 64, 3), np.uint8)
    lit = photo * np.uint8([2, 1, 1]) + np.uint8(10)
    first, second = (Canopy(64, 48).draw(PlantFrames(each)).astype(int) for each in (photo, lit))
    assert np.abs(first - second).max() <= 2


def test_a_missed_day_repeats_the_next_and_is_marked():
    warmth = {date(2026, 9, day): celsius for day, celsius in ((1, -30), (7, 2), (9, 60))}
    by_day = {day: {"above_air_c": celsius} for day, celsius in warmth.items()}
    tabular = TabularFeatures(4, {"above_air_c": Scale(0, 2), "cwsi": Scale(0, 1)})
    columns = tabular.read(by_day, max(by_day)).T.tolist()
    assert columns == [[1, 1, LIMIT, LIMIT], [0] * 4, [0, 1, 0, 1], [0] * 4]
    assert last_days(warmth, max(warmth), 4) == [2, 2, 60, 60]


@pytest.mark.parametrize(
    ("coolest_c", "floor_c", "expected"),
    [(30, 40, 0.5), (34.5, 40, None), (30, 32, None)],
    ids=["wet soil", "only a leaf", "humid air"],
)
def test_the_coolest_spot_counts_only_as_a_clearly_wet_surface(coolest_c, floor_c, expected):
    values = np.full((20, 20), floor_c, np.float32)
    values[5:9, 5:9], values[15, 15] = coolest_c, -20  # and a dead pixel
    measured = {"canopy_c": 35, "canopy_spread_c": 0.3, "surroundings_c": floor_c}
    seen = Observation(plant="A", taken=datetime(2026, 9, 1), **measured)
    assert measure(seen, PlantFrames(thermal=Thermal(values))).get("wet_to_floor") == expected


def test_a_photo_stays_in_distribution_at_the_sizes_that_8_and_12_megapixels_decode_to():
    pair = Camera(Bench(Design(plants=4, days=6, seed=2))).shoot("A01", 5)

    def descriptor(width):
        size = width, width * 3 // 4
        photo = cv2.resize(pair.photo, size, interpolation=cv2.INTER_AREA)
        return photo_descriptor(PlantFrames(photo, cv2.resize(pair.photo_labels, size) > 191))

    check = load_bundle(DEMO_BUNDLE).manifest.ood_checks["rgb"]
    assert max(check.distance(descriptor(width)) for width in (408, 504, 640)) < check.limit
