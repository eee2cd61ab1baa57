from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from edge.core.errors import InputError
from edge.recordings.formats.photos import read_photo
from edge.simulator.bench import Bench
from edge.simulator.camera import Camera
from edge.simulator.design import Design
from edge.vision.segment import SHIPPED_MODEL, network_input, vegetation
from training.segmenter.photos import labelled_photos
from training.segmenter.scoring import mean_iou


@pytest.fixture(scope="module")
def pair():
    return Camera(Bench(Design(plants=4, seed=5))).shoot("B01", 8)


def overlap(found, labels):
    return (found & (labels > 0)).sum() / (found | (labels > 0)).sum()


@pytest.mark.parametrize(
    "gains", [(1, 1, 1), (0.3, 0.3, 0.3), (0.9, 0.5, 1), (1, 0.6, 0.6), (0.4, 0.75, 1)]
)
def test_the_simulated_plant_is_cut_out_under_any_lamp(pair, gains):
    assert overlap(vegetation((pair.photo * gains).astype(np.uint8)), pair.photo_labels) > 0.93


@pytest.mark.parametrize("size", [(150, 113), (501, 377), (2000, 1500)])
def test_the_mask_lies_on_the_plant_at_any_size(pair, size):
    labels = cv2.resize(pair.photo_labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    pixels = cv2.resize(pair.photo, size, interpolation=cv2.INTER_AREA)
    assert overlap(vegetation(pixels), labels) > 0.88


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (3000, 2), (33, 47), (480, 640)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_of_any_shape_holds_nothing(shape, level):
    mask = vegetation(np.full((*shape, 3), level, np.uint8))
    assert (mask.shape, mask.dtype, mask.any()) == (shape, bool, False)


def test_threads_and_changing_sizes_give_the_same_masks(pair):
    crops = [pair.photo[: 200 + 50 * n, 100:] for n in range(4)] * 3
    with ThreadPoolExecutor(3) as pool:
        for crop, mask in zip(crops, pool.map(vegetation, crops), strict=True):
            assert np.array_equal(mask, vegetation(crop.copy()))


def test_a_picture_full_of_leaves_stays_green():
    blue, green, red = network_input(np.full((8, 8, 3), (40, 120, 60), np.uint8))[0, 0].tolist()
    assert green > max(blue, red) + 60


def test_a_named_file_is_used(pair, tmp_path):
    copy = tmp_path / "mine.tflite"
    copy.write_bytes(SHIPPED_MODEL.read_bytes())
    assert np.array_equal(vegetation(pair.photo, str(copy)), vegetation(pair.photo))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (None, "cannot be read"),
        (lambda content: b"", "not a whole"),
        (lambda content: content[:-5000], "not a whole"),
        (lambda content: content[:5000] + b"oops" + content[5004:], "not a whole"),
    ],
)
def test_a_bad_file_is_named(pair, tmp_path, damage, message):
    path = tmp_path / "bad.tflite"
    if damage:
        path.write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(InputError, match=rf"bad\.tflite.* {message}"):
        vegetation(pair.photo, str(path))


@pytest.mark.parametrize(
    ("name", "match", "floor"),
    [("komatsuna", "rgb_00_*", 0.85), ("peanut", "00*", 0.82), ("wheat", "validation_*", 0.66)],
)
def test_real_photos(shared_data, name, match, floor):
    photos = [photo for _, photo in labelled_photos(shared_data / "masks" / name, match)]
    assert mean_iou(vegetation, photos) > floor


def test_real_empty_scenes_hold_no_more_than_a_speck(shared_data):
    paths = (shared_data / "pots-empty").glob("*.jpg")
    assert max(vegetation(read_photo(path, 500).pixels).mean() for path in paths) < 0.002


def test_real_dark_and_purple_plants_are_kept(shared_data):
    paths = sorted((shared_data / "pots-rgbt").glob("*.jpg"))[::5]
    assert min(vegetation(read_photo(path, 500).pixels).mean() for path in paths) > 0.015
