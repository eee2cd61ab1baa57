import re

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from edge.core.errors import InputError
from edge.vision.segment import network_input, vegetation
from training.cli.segmenter import command
from training.segmenter import network, weights
from training.segmenter.augment import crop
from training.segmenter.render.benches import simulated_bench
from training.segmenter.render.scenes import Scenes


@pytest.fixture(scope="module")
def model():
    return network.build()


def test_scenes_are_seeded_and_range_from_empty_to_full():
    scenes = [Scenes([]).draw(np.random.default_rng(seed)) for seed in range(40)]
    assert np.array_equal(scenes[7], Scenes([]).draw(np.random.default_rng(7)))
    covers = [scene[..., 3].mean() / 255 for scene in scenes]
    assert min(covers) == 0
    assert max(covers) > 0.6


@pytest.mark.parametrize("shape", [(320, 320), (100, 500)])
def test_a_crop_keeps_the_mask_on_the_picture(shape):
    rng = np.random.default_rng(0)
    picture = np.dstack([rng.integers(256, size=shape, dtype=np.uint8)] * 4)
    for _ in range(20):
        square = crop(rng, picture, 160)
        assert square.shape == (160, 160, 4)
        assert np.array_equal(square[..., 0], square[..., 3])


def test_the_shipped_weights_are_the_shipped_segmenters(model):
    weights.load(model, weights.SHIPPED_WEIGHTS)
    for seed in range(4):
        pixels = Scenes([]).draw(np.random.default_rng(seed))[..., :3].copy()
        scores = np.asarray(model(network_input(pixels)[np.newaxis].astype(np.float32)))
        assert np.mean((scores[0, ..., 0] > 0) == vegetation(pixels)) > 0.98


def test_other_files_are_not_taken_for_weights(model, tmp_path):
    np.savez(tmp_path / "other.npz", np.zeros(3), version=1)
    (tmp_path / "text.npz").write_text("text")
    for name in "other.npz", "text.npz":
        with pytest.raises(InputError, match=name):
            weights.load(model, tmp_path / name)


def test_fine_tuning_learns_what_the_users_masks_say(tmp_path):
    """This grower's crop is a blue disc, which the shipped segmenter takes for a lid."""
    rng = np.random.default_rng(1)
    for kind in "images", "masks":
        (tmp_path / kind).mkdir()
    for index in range(8):
        photo = cv2.resize(simulated_bench(rng), (256, 192))
        cv2.circle(photo, rng.integers(50, 140, 2).tolist(), 50, (200, 90, 30, 255), -1)
        cv2.imwrite(str(tmp_path / f"images/{index}.jpg"), photo[..., :3])
        cv2.imwrite(str(tmp_path / f"masks/{index}.png"), photo[..., 3])
    out = tmp_path / "new" / "mine.tflite"

    arguments = [str(tmp_path), "--out", str(out), "--steps", "30", "--rate", "0.006"]
    result = CliRunner().invoke(command, arguments, catch_exceptions=False)

    before, after = map(float, re.search(r"(\S+) shipped, (\S+) new", result.stdout).groups())
    assert after > max(0.8, before + 0.2)
    assert sorted(path.name for path in out.parent.iterdir()) == ["mine.npz", "mine.tflite"]
