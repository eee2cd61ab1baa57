import numpy as np
import pytest

from edge.vision.ownership import plant_mask
from tests.vision.scenes import overlap, rosette


@pytest.mark.parametrize(
    "plant",
    [
        rosette(256, 192),
        rosette(256, 192, radius=130, stalk=35),
        rosette(390, 120, radius=70),
        rosette(256, 192, radius=300),
        rosette(256, 192, radius=14),
        np.ones((384, 512), bool),
    ],
    ids=["whole", "loose leaves", "off centre", "past the frame", "seedling", "closed canopy"],
)
def test_a_lone_plant_is_claimed_whole(plant):
    found = plant_mask(plant)
    assert overlap(found.mask, plant) > 0.98
    assert not found.touching


@pytest.mark.parametrize(("x", "touching"), [(500, False), (428, True)])
def test_a_neighbour_is_left_out(x, touching):
    plant = rosette(256, 192)
    found = plant_mask(plant | rosette(x, 192, turn=36))
    assert overlap(found.mask, plant) > 0.95
    assert found.touching == touching


def test_a_neighbour_or_a_weed_does_not_fill_an_empty_place():
    assert plant_mask(np.zeros((384, 512), bool)) is None
    assert plant_mask(rosette(470, 192, radius=120, turn=36) | rosette(60, 60, radius=12)) is None


def test_regions_keep_their_own_overhanging_leaves():
    big, small = rosette(170, 192, radius=110), rosette(350, 192, radius=50)
    for plant, left in ((big, 0.17), (small, 0.5)):
        found = plant_mask(big | small, (left, 0.25, 0.33, 0.5), bounded=True)
        assert overlap(found.mask, plant[found.window]) > 0.98
    assert plant_mask(big, (0.5, 0.25, 0.33, 0.5), bounded=True) is None
