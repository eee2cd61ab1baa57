import numpy as np

from edge.vision.masks import JUDGED, OTHER
from edge.vision.overlay import false_colour, labels_at, outlined, thumbnail
from tests.vision.scenes import overlap, rosette


def test_false_colour_keeps_a_given_scale():
    cool, warm = (false_colour(np.full((4, 4), t, np.float32), (20, 40)) for t in (25, 35))
    assert cool.sum() < warm.sum()


def test_an_outline_leaves_the_photo_and_the_leaves_alone():
    photo, plant = np.zeros((384, 512, 3), np.uint8), rosette(256, 192)
    drawn = outlined(photo, plant).any(axis=2)
    assert 0 < drawn.sum() < plant.sum() / 2
    assert not photo.any()


def test_a_thumbnail_is_filled_by_a_plant_in_the_corner():
    plant = rosette(460, 50, radius=40)
    small = thumbnail(np.dstack([plant * np.uint8(255)] * 3), plant, 64)
    assert small.shape == (64, 64, 3)
    assert (small > 127).mean() > 0.2


def test_labels_are_enlarged_without_a_fringe():
    plant, other = rosette(150, 192), rosette(400, 192)
    labels = (plant * JUDGED + other * OTHER).astype(np.uint8)
    large = labels_at(labels, (1536, 1152))
    assert set(np.unique(large)) == {0, OTHER, JUDGED}
    assert overlap(large[1::3, 1::3] == OTHER, other) > 0.99
