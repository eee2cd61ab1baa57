import re
from datetime import datetime, timedelta
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.verdict import LEVELS
from edge.core.watering import CommandedWatering
from edge.pipeline.reset import reset_plants
from edge.store import waterings
from edge.stress.estimator.estimate import estimate
from edge.stress.estimator.state import EstimatorState, pack, unpack
from edge.stress.estimator.verdicts import findings
from tests.stress.benches import ALWAYS, FLAGGED, NO_FLOOR, NO_THERMAL, SIX, Run, short, warmer


def fixed(*references, **options):
    return Run(*references, rig="fixed", **options)


def share_well(run, days=slice(None)):
    return (run.table()[days] == "none").mean()


def steady(**fields):
    """Growth with no noise, or other fields that are functions of the plant and the day."""
    return lambda seen, day: NO_THERMAL | {k: value(seen.plant, day) for k, value in fields.items()}


def test_a_watered_bench_reads_none_from_the_first_day():
    run = fixed()
    assert run.on(0) == {"none"} and share_well(run) > 0.9
    assert not run.flagged and not run.warned
    state = run.state("B01", 0)
    assert (state.method, state.confidence > 0.85, state.next_step) == ("reference", True, None)


def test_thirst_is_flagged_graded_explained_and_cleared():
    run = fixed(days=16, watering=short("D01", water=0.3, days=range(5, 11)))
    assert run.flagged == {"D01"} and run.of("D01")[6] in FLAGGED
    worst = run.state("D01", 10)
    assert (worst.stress, worst.confidence) == ("severe", 1)
    assert worst.above_reference_c == pytest.approx(5.7, abs=1.8)
    assert (
        worst.reason
        == f"its leaves are {worst.above_reference_c:.1f} °C warmer than the references"
    )
    assert run.of("D01")[13] == "none"
    assert [len(run.events(event)) for event in ("stressed", "recovered")] == [1, 1]


def test_a_degree_is_thirst_on_a_quiet_bench_and_proves_nothing_on_a_noisy_one():
    def bench(scatter):
        noise = np.random.default_rng(1).normal

        def edit(seen, day):
            rise = 1.0 * (seen.plant == "D01" and day >= 8)
            return NO_FLOOR | {"cover": None, "canopy_c": 22 + rise + noise(0, scatter)}

        return Run(edit=edit, plants=24, days=14, rig="fixed")

    quiet, noisy = bench(0.15), bench(4)
    assert quiet.flagged == {"D01"} and quiet.of("D01")[9] in FLAGGED
    assert share_well(noisy, slice(8, None)) < 0.1


def test_a_lasting_thirst_is_never_learned_and_is_one_spell():
    run = fixed(days=70, watering=short("C01", water=0.6))
    assert set(run.of("C01")[9:]) <= FLAGGED
    assert [plant for plant, _ in run.events("stressed")].count("C01") == 1


def test_thirst_on_the_first_day_is_not_taken_for_normal():
    run = fixed(days=25, skip=range(4), watering=short("D", days=ALWAYS))
    for plant in (f"D0{n}" for n in range(1, 7)):
        assert "none" not in run.of(plant) and set(run.of(plant)[2:]) <= FLAGGED


def test_a_slowly_closing_dripper_is_caught():
    run = fixed(days=45, watering=lambda p, day: 1 - day / 80 if p == "B01" else 1)
    assert run.of("B01")[-1] in LEVELS[2:]


def test_a_camera_offset_or_a_hot_spell_is_not_stress():
    both = ("canopy_c", "surroundings_c", "floor_c")
    run = fixed(edit=lambda seen, day: warmer(seen, 8, both) if day >= 6 else None)
    assert not run.flagged and not run.warned
    assert share_well(run, slice(6, None)) > 0.9


def test_a_pot_that_was_always_a_little_warmer_is_not_stress():
    run = fixed(days=30, edit=lambda seen, _: warmer(seen, 0.7) if seen.plant[0] == "B" else None)
    assert not run.flagged
    assert fmean(state == "none" for n in "123456" for state in run.of(f"B0{n}")) > 0.85


def test_the_drift_through_a_pass_is_allowed_for_with_no_floor():
    def drifting(seen, _):
        minutes = (seen.taken.hour - 7) * 60 + seen.taken.minute
        return NO_FLOOR | {"canopy_c": 28 + minutes / 40 + 4 * (seen.plant == "D09"), "cover": None}

    assert Run(plants=120, days=6, same_order=True, edit=drifting).flagged == {"D09"}


def test_the_steadiest_gauge_is_the_one_that_counts():
    def patchy(seen, day):
        patch = (int(seen.plant[1:]) * 7 + ord(seen.plant[0]) + day * day) % 5 - 2
        rise = 1.5 * (seen.plant == "B02" and day > 9)
        return {"canopy_c": 28 + rise, "surroundings_c": 35 + 0.8 * patch, "cover": None}

    assert set(Run(edit=patchy).of("B02")[11:]) <= FLAGGED


def test_plants_are_compared_only_within_their_group():
    run = fixed(
        ("A01", "A02", "A03", "B01", "B02", "B03"),
        group=lambda plant: {"A": "fig", "B": "agave", "C": "fig", "D": "fern"}[plant[0]],
        edit=lambda seen, _: warmer(seen, -5) if seen.plant[0] == "B" else None,
    )
    assert not run.flagged and not run.warned and run.of("B05")[-1] == "none"
    assert set(run.of("D01")) == {"unknown"}
    assert "as references" in run.state("D01", 13).next_step


@pytest.mark.parametrize("count", [2, 3, 6])
def test_one_failed_reference_is_flagged_and_spoils_nothing(count):
    run = fixed(SIX[:count], watering=short("A01", "D01", water=0.2))
    assert run.flagged == {"A01", "D01"}
    assert run.of("D01")[-1] in LEVELS[2:] and share_well(run, slice(11, None)) > 0.75
    assert not [day for day in run.warned if day > 8]


@pytest.mark.parametrize("count", [2, 3, 6])
def test_one_reference_with_wet_leaves_does_not_condemn_the_bench(count):
    def sprayed(seen, day):
        return warmer(seen, -6) if (seen.plant, day) == ("A01", 8) else None

    assert not fixed(SIX[:count], edit=sprayed).flagged


@pytest.mark.parametrize(("plant", "celsius"), [("D01", -6), ("B01", -6), ("B01", 6)])
def test_one_spoiled_look_in_four_changes_no_verdict(plant, celsius):
    """A wet leaf may come daily. Warmth that does is thirst, as far as anyone can tell."""
    days = [9] if celsius > 0 else range(8, 99)

    def spoiled(seen, day):
        struck = seen.plant == plant and day in days and seen.taken.hour == 8
        return warmer(seen, celsius) if struck else None

    run = fixed(watering=short("D01"), edit=spoiled)
    assert run.flagged == {"D01"} and set(run.of("D01")[8:]) <= FLAGGED
    assert run.of("B01")[8:].count("none") >= 5


def test_a_late_look_outweighs_an_early_one_and_early_ones_alone_clear_nobody():
    def cool_house(hours):
        def edit(seen, day):
            if seen.taken.hour not in hours:
                return NO_THERMAL | {"cover": None}
            rise = 2 * (seen.plant == "D01" and day >= 8 and seen.taken.hour == 10)
            return NO_FLOOR | {"cover": None, "canopy_c": 21 + rise + noise(0, 0.35)}

        noise = np.random.default_rng(2).normal
        return fixed(edit=edit)

    assert cool_house({7, 10}).flagged == {"D01"}
    early = cool_house({7})
    assert share_well(early, slice(8, None)) < 0.2
    assert "too early" in early.state("D01", 13).reason


@pytest.mark.parametrize("rig", [{}, {"air_sensor": True}, {"surfaces": True}])
def test_a_dead_pump_lists_every_plant_until_it_is_repaired(rig):
    run = fixed(days=31, watering=short("", water=0, days=range(7, 25)), **rig)
    assert all("none" not in run.on(day) for day in range(8, 25))
    assert set(range(9, 25)) <= set(run.warned) <= set(range(7, 29))
    assert all(len(run.days[day].summary.needs_water) == 24 for day in range(10, 25))
    assert "reference plants are far warmer" in run.days[12].summary.problems[0]
    assert share_well(run, slice(30, None)) > 0.85
    assert len(run.events("stressed")) == 24


def test_a_dead_pump_never_reads_as_healthy_in_photos_alone():
    def wilting(plant, day):
        return 0.01 * 1.15 ** min(day, 7) * 0.9 ** max(day - 7, 0)

    run = fixed(days=16, edit=steady(cover=wilting))
    assert all("none" not in run.on(day) for day in range(8, 16))
    assert "stopped growing" in run.days[10].summary.problems[0]


def test_dry_references_are_given_away_by_cooler_plants_in_a_mild_house():
    def mild(seen, _):
        return NO_FLOOR | warmer(seen, -10)

    run = fixed(watering=short("A", days=ALWAYS), skip=range(4), edit=mild)
    assert all(run.on(day) == {"unknown"} for day in run.days)
    assert "warmer than others" in run.days[6].summary.problems[0]


def test_the_slow_turn_of_the_season_is_not_a_dead_pump():
    run = fixed(SIX[:3], plants=12, days=90, edit=lambda seen, day: warmer(seen, day * 0.03))
    assert not run.warned


@pytest.mark.parametrize("watered", [False, True])
def test_a_lasting_change_is_accepted_only_with_the_growers_word(watered):
    def reset(pipeline, day):
        if day == 12:
            noon = datetime(2026, 9, 13, 12)
            waterings.add(
                pipeline.db, [CommandedWatering(p, noon, noon.date()) for p in SIX * watered]
            )
            reset_plants(pipeline.db, pipeline.config, SIX)

    run = fixed(days=18, edit=lambda s, day: warmer(s, 6) if day >= 8 else None, after=reset)
    assert 12 in run.warned and (17 in run.warned) != watered
    assert (share_well(run, slice(15, None)) > 0.8) if watered else "none" not in run.on(17)


@pytest.mark.parametrize(
    "rig", [{}, {"air_sensor": True}, {"surfaces": True}, {"floor_shift_c": -12}]
)
def test_a_cool_humid_morning_clears_nobody_and_raises_nothing(rig):
    run = fixed(cool_days={9, 10}, watering=short("D01"), **rig)
    assert "none" not in run.on(9) | run.on(10)
    assert re.search("cool|cold", run.state("B01", 9).reason)
    assert run.of("D01")[11] in LEVELS[2:]
    assert run.flagged == {"D01"} and not run.warned


def test_a_cool_first_morning_is_unknown():
    assert Run(days=1, cool_days={0}).on(0) == {"unknown"}


def test_surfaces_judge_a_lone_plant_at_once_and_give_the_indices():
    run = fixed(
        (), plants=4, surfaces=True, air_sensor=True, watering=short("D", water=0, days=ALWAYS)
    )
    watered = run.state("A01", 0)
    assert (watered.stress, run.of("D01")[0] != "none", run.of("D01")[1]) == (
        "none",
        True,
        "severe",
    )
    assert watered.cwsi == pytest.approx(0.25, abs=0.12)
    assert watered.ig == pytest.approx(1 / watered.cwsi - 1, abs=0.2)
    assert 2 < watered.vpd_kpa < 5
    assert f"CWSI is {run.state('D01', 3).cwsi:.2f}" in run.state("D01", 3).reason


@pytest.mark.parametrize("references", [(), SIX])
def test_raw_counts_are_judged_by_their_cwsi(references):
    counts = {name: None for name in NO_THERMAL if name != "cwsi"}
    run = fixed(references, surfaces=True, watering=short("D01"), edit=lambda *_: counts)
    assert run.flagged == {"D01"}
    assert "°C" not in run.state("D01", 10).reason
    assert run.state("D01", 10).above_reference_c is None


LONE_RIGS = [
    {"air_sensor": True},
    {"surfaces": True, "edit": lambda *_: {"wet_c": None, "cwsi": None}},
]


@pytest.mark.parametrize("rig", LONE_RIGS)
def test_a_lone_plant_is_judged_against_its_first_days(rig):
    states = fixed((), plants=1, days=16, watering=short("A", days=range(6, 11)), **rig).of("A01")
    assert states[:2] == ["unknown"] * 2 and states[3:6] == ["none"] * 3
    assert states[8] in FLAGGED and states[14] == "none"


@pytest.mark.parametrize("rig", LONE_RIGS)
def test_a_lone_plant_that_starts_thirsty_does_not_read_as_healthy(rig):
    run = fixed(
        (), plants=1, days=22, watering=short("A", water=0, days=range(10)), skip=[0], **rig
    )
    assert set(run.of("A01")[:9]) == {"unknown"}
    assert "water it well" in run.state("A01", 8).next_step
    assert run.of("A01")[-1] == "none"


def test_with_nothing_to_compare_it_says_what_to_add():
    run = fixed(())
    assert set(run.table().flat) == {"unknown"}
    assert (
        run.state("A01", 13).next_step == "mark some well-watered plants of its kind as references"
    )


def test_photos_alone_show_a_plant_that_stops_growing_and_its_recovery():
    def cover(plant, day):
        return 0.001 * 1.2 ** (day - (plant == "D01") * min(max(day - 6, 0), 6))

    run = fixed(days=17, edit=steady(cover=cover))
    assert run.on(0) == {"unknown"} and run.on(6) == {"none"}
    assert run.flagged == {"D01"} and run.of("D01")[9] in LEVELS[2:]
    assert run.state("D01", 12).growth_vs_reference == pytest.approx(0, abs=0.05)
    assert run.of("D01")[15] == "none"  # though it never catches up


def test_photos_of_plants_that_do_not_grow_prove_nothing():
    assert set(fixed(edit=lambda s, _: NO_THERMAL | {"cover": 0.1}).table()[:, 0]) == {"unknown"}


def test_one_bad_outline_is_not_stress():
    def cover(plant, day):
        return 0.01 * 1.2**day / (3 if (plant, day) == ("B01", 8) else 1)

    assert not fixed(edit=steady(cover=cover)).flagged


def test_yellowing_raises_an_alert_but_a_steady_hue_clears_nobody():
    def hue(plant, day):
        return 88 - 3 * max(day - 6, 0) * (plant == "D01")

    run = fixed(edit=steady(hue=hue, cover=lambda *_: None))
    assert run.flagged == {"D01"} and "yellowing" in run.state("D01", 10).reason
    assert "none" not in run.table()


def test_gaps_of_days_lose_neither_the_baseline_nor_the_thirst():
    gaps = {*range(6, 14), *range(17, 26)}
    run = fixed(days=30, skip=gaps, watering=short("D01", days=range(8, 99)))
    assert run.flagged == {"D01"} and set(run.of("D01")[6:]) <= set(LEVELS[2:])


def test_the_stored_state_does_not_grow_and_can_be_rebuilt():
    def stored(run):
        return run.pipeline.db.execute("SELECT body FROM estimator ORDER BY day").fetchall()

    def losing_it(pipeline, day):
        pipeline.db.execute("DELETE FROM estimator WHERE ? = 12", (day,))

    week, season = fixed(days=7), fixed(days=60)
    assert [len(body) for (body,) in stored(week)] == [len(body) for (body,) in stored(season)]
    kept, rebuilt = (fixed(watering=short("D"), **o) for o in ({}, {"after": losing_it}))
    assert (rebuilt.days, stored(rebuilt)) == (kept.days, stored(kept))


celsius = st.none() | st.floats(-20, 70)
readings = st.fixed_dictionaries(
    {
        **dict.fromkeys(("canopy_c", "surroundings_c", "wet_c", "dry_c", "air_c"), celsius),
        **dict.fromkeys(("cover", "solidity"), st.none() | st.floats(0, 1)),
        "canopy_minus_air_c": st.none() | st.floats(-20, 20),
        "humidity_percent": st.none() | st.floats(0, 100),
        "cwsi": st.none() | st.floats(-2, 3),
        "area": st.none() | st.floats(0, 1e12),
        "hue": st.none() | st.floats(0, 360),
    }
)
look = st.tuples(st.sampled_from("abcde"), st.integers(0, 23), readings)


@given(st.lists(st.lists(look, min_size=1, max_size=8), max_size=6), st.integers(1, 40))
def test_any_looks_give_a_probability_a_reason_and_a_state_that_can_be_stored(days, step):
    plants = {p: Plant(id=p, reference=p < "d", group=str(p == "c")) for p in "abcde"}
    state, morning = EstimatorState(), datetime(2026, 9, 1)
    for rows in days:
        morning += timedelta(step)
        looks = [Observation(plant=p, taken=morning.replace(hour=h), **own) for p, h, own in rows]
        before = pack(state)
        today = estimate(morning.date(), plants, looks, state)
        assert pack(state) == before
        assert ((today.thirst > 0) & (today.thirst < 1.001)).all()
        state = unpack(pack(today.state))
        best = {seen.plant: seen for seen in looks}
        for name, verdict in findings(today, best).verdicts.items():
            own = [seen for seen in looks if seen.plant == name]
            assert verdict.reason and "None" not in verdict.reason and "nan" not in verdict.reason
            assert bool(verdict.next_step) == (verdict.stress == "unknown") == (not verdict.method)
            assert verdict.stress == "unknown" or any(s.has_thermal or s.has_photo for s in own)


def test_the_order_of_the_looks_does_not_matter():
    start = datetime(2026, 9, 1, 9)
    looks = [Observation(plant=p, taken=start, canopy_c=20 + n) for n, p in enumerate("abcd")]
    looks += [replace(seen, taken=start + timedelta(hours=1)) for seen in looks]
    plants = {p: Plant(id=p, reference=p < "c") for p in "abcd"}
    forwards, backwards = (
        estimate(start.date(), plants, o, EstimatorState()) for o in (looks, looks[::-1])
    )
    assert pack(forwards.state) == pack(backwards.state)
