from collections import Counter

import pytest

from edge.core.errors import InputError
from tests.training.made_up import sample, trial
from training.split import split_samples


def plants_by_class(part):
    return set(
        Counter(treatment for _, treatment in {(s.unit, s.treatment) for s in part}).values()
    )


@pytest.mark.parametrize(
    ("per_class", "expected"), [(3, (1, 1, 1)), (6, (3, 1, 2)), (20, (11, 3, 6))]
)
def test_every_part_gets_its_share_of_every_class(per_class, expected):
    split = split_samples(trial(per_class), seed=0)
    assert [plants_by_class(part) for part in vars(split).values()] == [{n} for n in expected]


def test_no_group_lies_on_two_sides_and_no_sample_is_lost():
    samples = [sample(f"file{n}", n % 3, unit=f"day{n % 7}") for n in range(200)]
    parts = vars(split_samples(samples, seed=1)).values()
    assert sum(len({s.unit for s in part}) for part in parts) == 7
    assert sum(map(len, parts)) == 200


def test_a_group_that_holds_half_of_the_files_trains():
    samples = [sample(f"file{n}", n % 2, unit=f"day{max(n // 20, 5)}") for n in range(220)]
    assert "day5" in {s.unit for s in split_samples(samples, seed=0).train}


def test_the_seed_alone_decides():
    samples = trial(10)
    assert split_samples(samples, 3) == split_samples(samples, 3)
    assert split_samples(samples, 3).test != split_samples(samples, 4).test


def test_two_groups_cannot_be_split():
    with pytest.raises(InputError, match="2 plants or groups"):
        split_samples(trial(1, classes=2), seed=0)
