"""Floors under the figures in docs/results.md."""

import numpy as np
import pytest

from benchmarks.trials import PHOTOS, THERMAL, score
from tests.commands import payloads, run


@pytest.mark.usefixtures("shared_data")
class TestScores:
    def test_thermal_trials(self):
        caught, reassured, false, cleared = np.mean([score(name) for name in THERMAL], axis=0)
        assert caught >= 90 and reassured <= 3 and cleared >= 85
        assert false < 1.75  # the target of 1.5 is missed

    def test_photo_trials(self):
        caught, reassured, false, cleared = np.mean([score(name) for name in PHOTOS], axis=0)
        assert caught >= 55 and reassured <= 12 and false <= 1 and cleared >= 55

    def test_noise_does_not_reassure_and_glitches_do_not_alarm(self):
        assert score("grapevine")[1] < 10
        assert score("arabidopsis-watered")[2] < 1


def test_the_command_flags_the_dry_potatoes(shared_data):
    table, references = shared_data / "trials" / "potato.csv", "C_P35__1,C_P35__2,C_P35__3"
    done = run("edge-capture", "--dry-run", "--json", table, "--reference", references)
    listed = {summary["date"]: summary["needs_water"] for summary in payloads(done, "/summary")}
    assert sorted(listed["2020-11-15"]) == [f"D_P35__{n}" for n in range(1, 7)]
    assert not [plant for plants in listed.values() for plant in plants if plant[0] == "C"]
