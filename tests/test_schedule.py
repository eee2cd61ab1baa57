from datetime import date, datetime, time, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from edge.config import Schedule
from edge.scene import Plant
from edge.schedule import next_day, retry_at, visiting_order, window

MOMENTS = st.datetimes(datetime(2026, 1, 1), datetime(2027, 12, 31))


@given(MOMENTS, st.integers(-5, 1))
def test_the_next_round_is_neither_done_nor_over(now, shift):
    done = now.date() + timedelta(shift)
    day = next_day(Schedule(), now, done)
    assert day > done
    assert window(Schedule(), day)[1] > now
    assert day - timedelta(1) <= done or window(Schedule(), day - timedelta(1))[1] <= now


@given(st.integers(1, 600))
def test_retries_are_few_and_inside_the_window(minutes):
    now = datetime(2026, 9, 1, 7)
    end, retries = now + timedelta(minutes=minutes), 0
    while due := retry_at(now, end, retries):
        assert now < due < end
        now, retries = due, retries + 1
    assert retries < 16
    assert end - now < timedelta(minutes=5)


def bench(plants, references):
    return {f"P{n}": [Plant(id=f"P{n}", reference=n < references)] for n in range(plants)}


@given(st.integers(12, 120), st.integers(2, 6), st.dates())
def test_every_plant_is_visited_once_with_references_spread_out(plants, references, day):
    views = bench(plants, references)
    order = visiting_order(views, "rig", day)
    assert sorted(order) == sorted(views)
    places = [place for place, view in enumerate(order) if views[view][0].reference]
    assert (places[0], places[-1]) == (0, plants - 1)
    gaps = [after - before for before, after in pairwise(places)]
    assert max(gaps) - min(gaps) <= 1


def test_the_order_changes_by_day_but_survives_a_restart():
    views, day = bench(30, 3), date(2026, 9, 1)
    assert visiting_order(views, "rig", day) == visiting_order(views, "rig", day)
    assert visiting_order(views, "rig", day) != visiting_order(views, "rig", day + timedelta(1))


def test_a_window_is_on_the_wall_clock():
    schedule = Schedule(start=time(6, 30), end=time(9))
    assert window(schedule, date(2026, 3, 29)) == (
        datetime(2026, 3, 29, 6, 30),
        datetime(2026, 3, 29, 9),
    )
