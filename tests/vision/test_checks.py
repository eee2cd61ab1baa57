import cv2
import numpy as np
import pytest

from edge.core.frames import Thermal
from edge.vision import checks
from edge.vision.masks import shrunk
from tests.vision.scenes import LONE, Scene, camera, observe, sight, with_photo, with_thermal

PAIR = camera().shoot("A01", 9)
NOISE = np.random.default_rng(0).normal(size=PAIR.thermal.shape)


@pytest.mark.parametrize(
    ("spoil", "word"),
    [
        (lambda photo: photo * 0.1, "dark"),
        (lambda photo: photo * 0, "dark"),
        (lambda photo: photo * 4.0, "blown out"),
        (lambda photo: photo * 0 + 255, "blown out"),
        (
            lambda photo: (
                cv2.GaussianBlur(photo, (0, 0), 7)
                + np.random.default_rng(0).normal(0, 3, photo.shape)
            ),
            "blurred",
        ),
        (lambda photo: cv2.blur(photo, (31, 1)), "blurred"),
        (lambda photo: photo * 0.3 + 140, "fogged"),
        (lambda photo: photo[:4, :4], "too small"),
    ],
)
def test_a_spoilt_photo_gives_a_reason_and_labels_but_no_evidence(spoil, word):
    capture = with_photo(PAIR.capture, spoil(PAIR.photo))
    seen = observe(capture, LONE, Scene())
    observation, frames = seen.looks[0].observation, seen.looks[0].frames
    assert word in observation.photo_problem
    assert (observation.cover, frames.photo, observation.flags) == (None, None, ())
    assert seen.labels.shape == capture.photo.pixels.shape[:2]


@pytest.mark.parametrize(
    ("values", "word"),
    [
        (PAIR.thermal * 0 + 30, "blank"),
        (30 + 5 * NOISE, "noise"),
        (30 + 0.02 * PAIR.thermal + 0.05 * NOISE, "fogged"),
        (cv2.GaussianBlur(PAIR.thermal, (0, 0), 14), "blurred"),
        (PAIR.thermal + 200, "no bench"),
        (np.where(NOISE > 3, np.nan, PAIR.thermal), "gaps"),
        (PAIR.thermal[:3], "too small"),
    ],
)
def test_a_spoilt_thermal_frame_costs_only_the_temperatures(values, word):
    look = sight(with_thermal(PAIR.capture, values))
    assert word in look.observation.thermal_problem
    assert look.observation.has_photo
    assert not look.observation.has_thermal
    assert (look.observation.surroundings_c, look.frames.thermal) == (None, None)


def test_only_a_repeated_frame_repeats_its_digest():
    assert checks.digest(PAIR.thermal) == checks.digest(PAIR.thermal.copy())
    assert checks.digest(PAIR.thermal) != checks.digest(camera().shoot("A01", 10).thermal)


@pytest.mark.parametrize(
    "pattern",
    ["banana/[bc]*", "pots-rgbt/*.jpg", "soybean-wilting/*", "masks/*/images/*"],
)
def test_real_photos_pass(shared_data, pattern):
    paths = sorted(shared_data.glob(pattern))
    photos = [shrunk(cv2.imread(str(path)), 512) for path in paths[:: len(paths) // 80 + 1]]
    assert {checks.photo_problem(photo) for photo in photos} == {None}


def test_real_thermal_frames_pass(shared_data):
    frames = [
        np.loadtxt(path, np.float32, skiprows=3) for path in shared_data.glob("pots-rgbt/*.pgm")
    ]
    assert {checks.thermal_problem(Thermal(frame, celsius=False)) for frame in frames} == {None}
