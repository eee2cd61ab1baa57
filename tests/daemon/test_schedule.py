from datetime import date, datetime, time, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from edge.config.rig import Schedule
from edge.config.scene import Plant
from edge.daemon.schedule import OVERRUN, next_day, plan_passes, retry_at, visiting_order, window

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


DAY = date(2026, 9, 1)
MINUTE = timedelta(minutes=1)


def at(hour, minute=0):
    return datetime.combine(DAY, time(hour, minute))


def clock_times(minutes, now, begun=()):
    return [f"{t:%H:%M}" for t in plan_passes(Schedule(), DAY, now, minutes * MINUTE, begun)]


def test_as_many_passes_as_fit_and_the_last_near_the_close():
    assert clock_times(0, at(5)) == ["07:00", "07:56", "08:53", "09:50"]
    assert clock_times(60, at(5)) == ["07:00", "08:41"]
    assert clock_times(100, at(5)) == ["07:55"]
    assert clock_times(300, at(5)) == ["07:00"]


def test_after_a_power_cut_the_looks_still_due_share_what_is_left():
    assert clock_times(0, at(7, 30), [at(7)]) == ["07:56", "08:53", "09:50"]
    assert clock_times(0, at(9), [at(7)]) == ["09:00", "09:25", "09:50"]
    assert clock_times(0, at(9, 58), [at(7)]) == ["09:58"]
    assert clock_times(0, at(10), [at(7)]) == []


@given(st.integers(5, 600), st.integers(1, 12), st.floats(0, 1), st.randoms(use_true_random=False))
def test_a_round_that_is_replanned_after_each_pass_keeps_to_its_window(minutes, looks, share, luck):
    schedule = Schedule(end=(at(7) + minutes * MINUTE).time(), looks=looks)
    start, end = window(schedule, DAY)
    usual = 0.6 * share**3 * (end - start)
    now, begun, measured = at(6), [], usual
    while planned := plan_passes(schedule, DAY, now, measured, begun):
        assert max(now, start) <= planned[0] and planned == sorted(planned) and planned[-1] < end
        begun.append(planned[0])
        measured = usual * luck.uniform(1, OVERRUN - 0.05)
        now = begun[-1] + measured
    assert 1 <= len(begun) <= looks
    assert all(later - earlier >= 10 * MINUTE for earlier, later in pairwise(begun))
    assert end - 21 * MINUTE - 1.2 * usual < now <= end - min(9 * MINUTE, (end - start) / 5)
    if looks * 1.3 * max(usual, 10 * MINUTE) + 10 * MINUTE < end - start:
        assert len(begun) == looks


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
