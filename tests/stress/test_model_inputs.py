from datetime import datetime

import numpy as np
import pytest

from edge.frames import PlantFrames, Thermal
from edge.observation import Observation
from edge.stress.bundle import last_days
from edge.stress.cues import LIMIT, Cues, Scale
from edge.stress.pictures import Canopy, PhotoCrop, ThermalCrop


def square(left, top, side, scale=1, offset_c=0.0):
    mask = np.zeros((120 * scale, 160 * scale), bool)
    mask[top * scale : (top + side) * scale, left * scale : (left + side) * scale] = True
    thermal = np.where(mask, 30 + np.arange(mask.shape[1]) / 20, 45).astype(np.float32) + offset_c
    return PlantFrames(np.full((*mask.shape, 3), 90, np.uint8), mask, Thermal(thermal), mask)


def test_a_crop_keeps_true_size_wherever_the_plant_stands_and_whatever_the_resolution():
    crop = PhotoCrop(32, 32, frame_side=80)
    first = crop.draw(square(10, 10, 40))
    assert np.count_nonzero(first[..., 0]) == 20 * 20
    assert np.array_equal(crop.draw(square(120, 80, 40, scale=4)), first)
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
    history = [
        Observation(plant="A", taken=datetime(2026, 9, day), canopy_c=c, surroundings_c=30)
        for day, c in ((1, 0), (7, 32), (9, 90))
    ]
    cues = Cues(4, {"above_surroundings_c": Scale(0, 2), "cwsi": Scale(0, 1)})
    assert cues.read(history).T.tolist() == [[1, 1, LIMIT, LIMIT], [0] * 4, [0, 1, 0, 1], [0] * 4]
    by_day = {seen.day: seen.canopy_c for seen in history}
    assert last_days(by_day, history[-1].day, 4) == [32, 32, 90, 90]
