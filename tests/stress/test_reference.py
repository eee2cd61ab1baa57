from datetime import timedelta
from statistics import fmean

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from edge.observation import Observation
from edge.scene import Plant
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.stress.reference import BenchMemory, judge_bench
from edge.verdict import LEVELS

SIX = ("A01", "A02", "A03", "A04", "A05", "A06")
NO_THERMAL = {"canopy_c": None, "surroundings_c": None}


class Run:
    """A simulated bench, judged day by day with its memory stored as JSON in between."""

    def __init__(self, references=SIX, edit=None, skip=(), group=lambda _: "", **design):
        design = Design(**{"plants": 24, "days": 14, "seed": 7, "watering": short(), **design})
        bench, self.memory, self.days = Bench(design), BenchMemory(), {}
        plants = {p: Plant(id=p, reference=p in references, group=group(p)) for p in bench.ids}
        for day in (day for day in range(design.days) if day not in skip):
            today = {
                plant: replace(seen, **(edit(seen, day) or {} if edit else {}))
                for plant, seen in observations(bench, day).items()
            }
            self.days[day] = judge_bench(design.start + timedelta(day), plants, today, self.memory)
            stored = msgspec.json.encode(self.days[day].memory)
            self.memory = msgspec.json.decode(stored, type=BenchMemory)

    def of(self, plant):
        return [day.verdicts[plant].stress for day in self.days.values()]

    def on(self, day):
        return {verdict.stress for verdict in self.days[day].verdicts.values()}

    def verdict(self, plant, day):
        return self.days[day].verdicts[plant]

    @property
    def flagged(self):
        return {p for p in self.memory.plants if set(self.of(p)) & set(LEVELS[1:])}

    @property
    def warned(self):
        return [n for n, day in self.days.items() if day.references_dry]


def short(*plants, water=0.4, days=range(5, 999)):
    """These plants, or those whose id starts so, get less water on these days."""
    return lambda plant, day: water if day in days and plant.startswith(plants) else 1.0


def warmer(seen, celsius, fields=("canopy_c",)):
    return {field: getattr(seen, field) + celsius for field in fields}


def test_a_watered_bench_reads_none_from_the_first_day():
    run = Run()
    assert run.on(0) == {"none"}
    assert not run.flagged and not run.warned
    assert run.verdict("B01", 13).method == "reference"


def test_thirst_is_flagged_graded_explained_and_cleared():
    run = Run(watering=short("D01", water=0.3, days=range(5, 11)))
    assert run.flagged == {"D01"}
    assert run.of("D01")[7] in LEVELS[1:]
    worst = run.verdict("D01", 10)
    assert worst.stress == "severe" and "°C warmer" in worst.reason
    assert worst.indices.above_reference_c == pytest.approx(5.7, abs=1.8)
    assert run.of("D01")[13] == "none"


def test_a_lasting_thirst_is_never_learned_and_does_not_flap():
    states = Run(days=70, watering=short("C01", water=0.6)).of("C01")[9:]
    assert set(states) <= set(LEVELS[1:])
    levels = [LEVELS.index(state) for state in states]
    assert sum(map(int.__lt__, levels, levels[1:])) <= 4


def test_thirst_on_the_first_day_is_not_taken_for_normal():
    run = Run(days=25, watering=short("D", days=range(99)))
    assert all(set(run.of(f"D0{n}")[3:]) <= set(LEVELS[1:]) for n in range(1, 7))


def test_a_slowly_closing_dripper_is_caught():
    run = Run(days=45, watering=lambda p, day: 1 - day / 80 if p == "B01" else 1)
    assert run.of("B01")[-1] in LEVELS[2:]


def test_a_camera_offset_or_a_hot_day_is_not_stress():
    both = ("canopy_c", "surroundings_c")
    run = Run(edit=lambda seen, day: warmer(seen, 8, both) if day >= 6 else None)
    assert not run.flagged and not run.warned
    assert run.on(6) == {"none"}


def test_a_pot_that_was_always_warmer_is_not_stress():
    run = Run(days=30, edit=lambda seen, _: warmer(seen, 1.3) if seen.plant[0] == "B" else None)
    assert not run.flagged
    assert fmean(state == "none" for n in "123456" for state in run.of(f"B0{n}")) > 0.9


def test_the_drift_through_the_morning_is_allowed_for_with_no_surroundings():
    def drifting(seen, _):
        minutes = (seen.taken.hour - 7) * 60 + seen.taken.minute
        return {"surroundings_c": None, "canopy_c": 28 + minutes / 40 + 4 * (seen.plant == "D09")}

    run = Run(plants=120, days=6, same_order=True, edit=drifting)
    assert run.flagged == {"D09"}


def test_a_fickle_floor_is_ignored_where_the_bare_canopy_is_steadier():
    def patchy(seen, day):
        sun_patch = (int(seen.plant[1:]) * 7 + ord(seen.plant[0]) + day * day) % 5 - 2
        rise = 2.2 * (seen.plant == "B02" and day > 9)
        return {"canopy_c": 28 + rise, "surroundings_c": 35 + 0.8 * sun_patch}

    assert Run(edit=patchy).of("B02")[11:] == ["mild"] * 3


def test_plants_are_compared_only_within_their_group():
    run = Run(
        references=("A01", "A02", "A03", "B01", "B02", "B03"),
        group=lambda plant: {"A": "fig", "B": "agave", "C": "fig", "D": "fern"}[plant[0]],
        edit=lambda seen, _: warmer(seen, 5) if seen.plant[0] == "B" else None,
    )
    assert not run.flagged and run.of("B05")[-1] == "none"
    assert set(run.of("D01")) == {"unknown"}


@pytest.mark.parametrize("count", [2, 3, 6])
def test_one_failed_reference_is_flagged_and_spoils_nothing(count):
    run = Run(references=SIX[:count], watering=short("A01", "D01", water=0.2))
    assert run.flagged == {"A01", "D01"}
    assert run.of("D01")[-1] in LEVELS[2:] and run.of("B01")[-1] == "none"
    assert not [day for day in run.warned if day > 6]


@pytest.mark.parametrize("count", [2, 3, 6])
def test_one_reference_with_wet_leaves_does_not_condemn_the_bench(count):
    def sprayed(seen, day):
        return warmer(seen, -6) if (seen.plant, day) == ("A01", 8) else None

    run = Run(SIX[:count], edit=sprayed)
    assert not run.flagged


def test_a_single_reference_serves_but_cannot_itself_be_compared():
    run = Run(references=("A01",), watering=short("D01"))
    assert run.flagged == {"D01"}
    assert run.of("A01")[-1] == "unknown"


@pytest.mark.parametrize("rig", [{}, {"air_sensor": True}, {"surfaces": True}])
def test_a_dead_pump_never_reads_as_healthy_and_its_repair_shows(rig):
    run = Run(days=30, watering=short("", water=0, days=range(7, 25)), **rig)
    assert all("none" not in run.on(day) for day in range(7, 25))
    assert set(range(8, 25)) <= set(run.warned) <= set(range(7, 28))
    assert "check the pump" in run.days[9].references_dry
    assert run.on(10) == ({"severe"} if rig else {"unknown"})
    assert fmean(v.stress == "none" for v in run.days[29].verdicts.values()) > 0.9


def test_a_dead_pump_shows_in_photos_alone():
    run = Run(days=16, watering=short("", water=0, days=range(8, 99)), edit=lambda *_: NO_THERMAL)
    assert all(day in run.warned and "none" not in run.on(day) for day in range(10, 16))


def test_references_that_were_never_watered_are_given_away_by_the_others():
    run = Run(watering=short("A", water=0.2, days=range(99)))
    assert all("none" not in run.on(day) for day in run.days)
    assert "warmer than most others" in run.days[1].references_dry


def test_the_slow_turn_of_the_season_is_not_a_dead_pump():
    run = Run(plants=12, references=SIX[:3], days=90, edit=lambda s, day: warmer(s, day * 0.05))
    assert not run.warned


@pytest.mark.parametrize(
    "rig", [{}, {"air_sensor": True}, {"surfaces": True}, {"floor_shift_c": -12}]
)
def test_a_cool_humid_morning_is_unknown_and_clears_nobody(rig):
    run = Run(cool_days={9, 10}, watering=short("D01"), **rig)
    assert run.on(9) == run.on(10) == {"unknown"}
    assert "cool or humid" in run.verdict("B01", 9).reason
    assert run.of("D01")[11] in LEVELS[2:]
    assert run.flagged == {"D01"} and not run.warned


def test_a_cool_first_morning_is_unknown():
    assert Run(days=1, cool_days={0}).on(0) == {"unknown"}


def test_surfaces_judge_a_lone_plant_at_once_and_give_the_indices():
    run = Run((), plants=4, surfaces=True, air_sensor=True, watering=short("D", water=0, days=[0]))
    watered, dry = run.verdict("A01", 0), run.verdict("D01", 0)
    assert (watered.stress, dry.stress in LEVELS[2:]) == ("none", True)
    assert watered.indices.cwsi == pytest.approx(0.25, abs=0.12)
    assert watered.indices.ig == pytest.approx(1 / watered.indices.cwsi - 1, abs=0.2)
    assert 2 < watered.indices.vpd_kpa < 5


@pytest.mark.parametrize("references", [(), SIX])
def test_raw_counts_are_judged_by_their_cwsi(references):
    counts = {**NO_THERMAL, "wet_c": None, "dry_c": None}
    run = Run(references, surfaces=True, watering=short("D01"), edit=lambda *_: counts)
    assert run.flagged == {"D01"}
    assert "°C" not in run.verdict("D01", 10).reason
    assert run.verdict("D01", 10).indices.above_reference_c is None


LONE_RIGS = [
    {"air_sensor": True},
    {"surfaces": True, "edit": lambda *_: {"wet_c": None, "cwsi": None}},
]


@pytest.mark.parametrize("rig", LONE_RIGS)
def test_a_lone_plant_is_judged_against_its_first_days(rig):
    states = Run((), plants=1, watering=short("A", days=range(6, 11)), **rig).of("A01")
    assert states[:6] == ["unknown"] * 2 + ["none"] * 4
    assert states[8] in LEVELS[1:] and states[13] == "none"


@pytest.mark.parametrize("rig", LONE_RIGS)
def test_a_lone_plant_that_starts_thirsty_does_not_read_as_healthy(rig):
    run = Run(
        (), plants=1, days=16, watering=short("A", water=0, days=range(-1, 10)), skip=[0], **rig
    )
    assert set(run.of("A01")[:9]) == {"unknown"}
    assert "water it well" in run.verdict("A01", 8).reason
    assert run.of("A01")[-1] == "none"


def test_with_nothing_to_compare_it_says_what_to_add():
    run = Run(references=())
    assert run.on(13) == {"unknown"}
    assert "mark well-watered plants as references" in run.verdict("A01", 13).reason
    assert run.verdict("A01", 13).method is None


def test_photos_alone_show_a_plant_that_stops_growing():
    def halting(seen, day):
        days = min(day, 6) if seen.plant == "D01" else day
        return {**NO_THERMAL, "cover": 0.01 * 1.2**days}

    run = Run(edit=halting)
    assert run.on(1) == {"unknown"} and run.on(6) == {"none"}
    assert run.flagged == {"D01"} and run.of("D01")[10] in LEVELS[2:]
    assert run.verdict("D01", 12).indices.growth_vs_reference == pytest.approx(0, abs=0.05)


def test_photos_of_plants_that_do_not_grow_prove_nothing():
    assert Run(edit=lambda *_: {**NO_THERMAL, "cover": 0.1}).on(13) == {"unknown"}


def test_one_bad_outline_is_not_stress():
    def glitch(seen, day):
        return {
            **NO_THERMAL,
            "cover": 0.01 * 1.2**day / (3 if (seen.plant, day) == ("B01", 8) else 1),
        }

    assert not Run(edit=glitch).flagged


def test_a_dead_thermal_camera_does_not_clear_a_thirsty_plant():
    dead = {**NO_THERMAL, "thermal_problem": "the thermal camera did not answer"}
    run = Run(days=20, watering=short("D01"), edit=lambda _, day: dead if day > 8 else None)
    assert "none" not in run.of("D01")[8:]


def test_gaps_of_days_lose_neither_the_normal_nor_the_thirst():
    run = Run(
        days=30, skip={*range(6, 14), *range(17, 26)}, watering=short("D01", days=range(8, 99))
    )
    assert run.flagged == {"D01"}
    assert set(run.of("D01")[6:]) <= set(LEVELS[2:])


def test_the_memory_is_bounded_and_left_unchanged():
    short_run, long_run = Run(days=20), Run(days=90)
    sizes = [len(msgspec.json.encode(run.memory)) for run in (short_run, long_run)]
    assert sizes[1] < 1.2 * sizes[0] < 24 * 700
    stored = msgspec.json.encode(short_run.memory)
    today = observations(Bench(Design(plants=24, days=21)), 20)
    plants = {plant: Plant(id=plant, reference=plant in SIX) for plant in today}
    judge_bench(today["A01"].day, plants, today, short_run.memory)
    assert msgspec.json.encode(short_run.memory) == stored


celsius = st.none() | st.floats(-20, 70)
readings = st.fixed_dictionaries(
    {
        **dict.fromkeys(("canopy_c", "surroundings_c", "wet_c", "dry_c", "air_c"), celsius),
        "humidity_percent": st.none() | st.floats(0, 100),
        "cwsi": st.none() | st.floats(-2, 3),
        "cover": st.none() | st.floats(0, 1),
    }
)


@given(st.lists(st.dictionaries(st.sampled_from("abcde"), readings), max_size=8), st.integers(1, 5))
def test_any_readings_give_each_plant_a_verdict_and_a_memory_that_can_be_stored(days, step):
    plants = {name: Plant(id=name, reference=name < "d") for name in "abcde"}
    memory, taken = BenchMemory(), Bench(Design(plants=1, days=1)).moment("A01", 0).taken
    for values in days:
        taken += timedelta(step)
        today = {p: Observation(plant=p, taken=taken, **own) for p, own in values.items()}
        judgement = judge_bench(taken.date(), plants, today, memory)
        memory = msgspec.json.decode(msgspec.json.encode(judgement.memory), type=BenchMemory)
        assert judgement.verdicts.keys() == today.keys()
        for name, verdict in judgement.verdicts.items():
            assert verdict.reason and (verdict.method is None) == (verdict.stress == "unknown")
            assert verdict.stress == "unknown" or today[name].has_thermal or today[name].has_photo
