from collections import Counter

import pytest

from tests.commands import payloads, run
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
