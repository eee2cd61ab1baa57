from collections import Counter

import pytest

from tests.commands import payloads, run
from tests.stress.benches import Run, short
from tests.stress.mishaps import MISHAPS, harm, struck


@pytest.mark.parametrize("name", MISHAPS)
def test_a_mishap_clears_no_thirsty_plant_and_flags_no_watered_one(name):
    counts = sum((harm(struck(name, seed, "fixed")) for seed in range(3)), Counter())
    assert counts["thirsty"] > 100
    assert (counts["recovered"], counts["false alerts"]) == (0, 0)
    # Mist is told from weather by chance, and now and then that takes a third morning.
    assert counts["none"] <= (0.02 * counts["thirsty"] if "floor are misted" in name else 0)


def test_a_plant_does_not_recover_when_its_thermal_files_stop(shared_data):
    folder = shared_data.parent / "cases" / "false-recovery"
    done = run("edge-capture", "--dry-run", "--json", folder, "--reference", "A01,A02")
    stress = [state["stress"] for state in payloads(done) if state["plant"] == "D02"]
    assert stress[2] != "unknown" and "none" not in stress[1:]
    assert "recovered" not in [alert["event"] for alert in payloads(done, "/alert")]


def test_slow_growth_bars_none_on_most_days_under_leaves_that_were_always_wet():
    benches = [struck("misted from the first day, no surfaces", seed, "fixed") for seed in range(3)]
    counts = sum(map(harm, benches), Counter())
    assert counts["none"] < counts["thirsty"] / 2
    assert any("mist only after" in (s.next_step or "") for s in benches[0].days[15].states)


@pytest.mark.parametrize("first", range(4))
def test_a_cold_morning_costs_no_verdicts_on_the_days_after_it(first):
    cold = range(first, 40, 10)
    bench = Run(seed=1, rig="fixed", days=40, watering=short(), cool_days=cold)
    assert (bench.table()[[day for day in bench.days if day not in cold]] == "none").mean() > 0.85
