import numpy as np
import pytest

from training.recipes.paper_inputs import NOISE, Augmentation

PICTURE = np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8)


def test_one_choice_moves_every_frame_of_a_sequence_alike():
    augmentation, random = Augmentation(20, 0.1, 0.2, mirror=True), np.random.default_rng(0)
    first, second = augmentation.choose(random), augmentation.choose(random)
    assert np.array_equal(first(PICTURE), first(PICTURE.copy()))
    assert not np.array_equal(first(PICTURE), second(PICTURE))


def test_only_the_flips_that_are_asked_for_happen():
    random = np.random.default_rng(0)
    seen = {Augmentation(0, 0, upend=True).choose(random)(PICTURE).tobytes() for _ in range(20)}
    assert seen == {PICTURE.tobytes(), PICTURE[::-1].tobytes()}


def test_some_samples_get_noise_of_15_percent():
    grey, random = np.full((64, 64, 1), 128, np.uint8), np.random.default_rng(0)
    augmentation = Augmentation(0, 0, noise=NOISE, noisy_share=0.2)
    deviations = np.array([augmentation.choose(random)(grey).std() for _ in range(200)])
    assert np.mean(deviations > 0) == pytest.approx(0.2, abs=0.07)
    assert deviations[deviations > 0].mean() / 255 == pytest.approx(0.15, abs=0.005)
