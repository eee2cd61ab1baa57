from statistics import fmean

import numpy as np
import pytest

from benchmarks.simulator import PAPER, accuracies
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations


@pytest.fixture(scope="module")
def bench():
    return Bench(Design())


def leaf_c(bench, treatment, days):
    return fmean(m.leaf_c for day in days for m in bench.round(day) if m.plant[0] == treatment)


def test_the_default_is_the_papers_trial(bench):
    assert (bench.ids[0], bench.ids[-1], len(bench.ids)) == ("A01", "D30", 120)
    late = range(8, 17)
    assert leaf_c(bench, "D", late) - leaf_c(bench, "A", late) == pytest.approx(5, abs=0.7)
    days_per_leaf = 8 / (bench.physiology.stage[16] - bench.physiology.stage[8])
    assert days_per_leaf[:30].mean() == pytest.approx(4, abs=0.2)
    assert days_per_leaf[90:].mean() == pytest.approx(6, abs=0.3)


def test_the_baselines_land_near_the_papers(bench):
    seen = [one for day in range(17) for one in observations(bench, day).values()]
    for name, (overall, _) in accuracies(bench.design, seen).items():
        assert overall == pytest.approx(PAPER[name], abs=7)


def test_nothing_before_the_onset_depends_on_the_treatment(bench):
    watered = Bench(Design(watering=lambda *_: 1.0))
    assert observations(watered, 2) == observations(bench, 2)
    assert observations(watered, 3) != observations(bench, 3)
    for order in bench.placed, [moment.plant for moment in bench.round(0)]:
        assert {plant[0] for plant in order[:20]} == set("ABCD")


def test_thirst_sets_in_and_lifts_within_days():
    bench = Bench(Design(plants=1, days=12, watering=lambda _, day: 0 if 2 <= day < 8 else 1))
    deficits = [bench.moment("A01", day).deficit for day in range(12)]
    assert deficits[1:4] == [0, 0.5, 0.75]
    assert deficits[10] < 0.03


def test_a_cool_morning_has_almost_no_contrast():
    moment = Bench(Design(plants=1, cool_days={4})).moment("A01", 4)
    assert moment.air_c < 22 and moment.dry_c - moment.wet_c < 2


def test_a_longer_run_begins_like_a_shorter_one_and_seeds_differ(bench):
    assert observations(Bench(Design(days=40)), 9) == observations(bench, 9)
    assert observations(Bench(Design(seed=1)), 9) != observations(bench, 9)


def test_a_season_of_a_large_bench_keeps_its_plants_in_frame_and_its_round_in_the_morning():
    bench = Bench(Design(plants=1200, days=180))
    assert np.max(bench.leaves(179).length) < 215
    times = {moment.taken for moment in bench.round(179)}
    assert len(times) == 1200 and max(times).hour < 10
