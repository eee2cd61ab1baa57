from collections import Counter
from datetime import date

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from edge.cli.rig.trial import command
from edge.config.scene import Plant
from edge.core.errors import InputError
from edge.recordings.labels import read_labels
from edge.setup import trial


def plan(folder, config, *arguments):
    (folder / "rig.yaml").write_text(f"rig: bench\n{config}")
    given = ["--config", folder / "rig.yaml", "--out", folder / "labels.csv", *arguments]
    return CliRunner().invoke(command, list(map(str, given)), catch_exceptions=False).output


def test_it_writes_labels_that_training_reads_and_leaves_references_out(tmp_path):
    config = "grid: {rows: 5, columns: 5}\nplants: [{id: C03, reference: true}]"
    output = plan(tmp_path, config, "--start", "2020-09-01")
    labels = read_labels(tmp_path).by_plant
    assert Counter(label.name for label in labels.values()) == dict.fromkeys("ABCD", 6)
    assert {label.since for label in labels.values()} == {date(2020, 9, 4)}
    assert "C03" not in labels
    assert "2020-09-03  Start the treatments" in output
    assert "2020-09-17  Last round" in output


def test_the_seed_that_it_prints_repeats_the_draw(tmp_path):
    config = "grid: {rows: 4, columns: 8}"
    seed = int(plan(tmp_path, config).split("--seed ")[1].split(")")[0])
    draws = []
    for again in seed, seed + 1:
        draws.append((tmp_path / "labels.csv").read_text())
        (tmp_path / "labels.csv").unlink()
        plan(tmp_path, config, "--seed", again)
    assert draws[0] == draws[1] != (tmp_path / "labels.csv").read_text()


def test_it_never_overwrites(tmp_path):
    (tmp_path / "labels.csv").write_text("last year's")
    with pytest.raises(InputError, match="exists"):
        plan(tmp_path, "grid: {rows: 4, columns: 8}")
    assert (tmp_path / "labels.csv").read_text() == "last year's"


def test_a_trial_that_could_not_pass_is_refused(tmp_path):
    with pytest.raises(InputError, match="add 12 or more"):
        plan(tmp_path, "grid: {rows: 3, columns: 4}")
    assert not (tmp_path / "labels.csv").exists()


def test_a_mistyped_year_is_refused(tmp_path):
    with pytest.raises(InputError, match="check the year"):
        plan(tmp_path, "grid: {rows: 4, columns: 8}", "--start", "9026-09-01")


def test_with_no_pots_it_only_advises(tmp_path):
    assert "17 mornings" in plan(tmp_path, "")
    assert not (tmp_path / "labels.csv").exists()


@given(st.integers(2, 8), st.lists(st.sampled_from("xyz"), min_size=8, max_size=60), st.integers())
def test_treatments_are_even_over_the_bench_and_within_each_group(treatments, groups, seed):
    plants = [Plant(id=f"p{n}", group=group) for n, group in enumerate(groups)]
    labels = trial.assign(plants, treatments, seed)
    counts = [list(labels.values()).count(label) for label in trial.LABELS[:treatments]]
    assert max(counts) - min(counts) <= 1
    for group in "xyz":
        row = [labels[plant.id] for plant in plants if plant.group == group]
        for start in range(0, len(row) - treatments + 1, treatments):
            assert len(set(row[start : start + treatments])) == treatments


def test_blocks_follow_the_pots_places_and_not_the_configs_order():
    plants = [Plant(id=f"{x}-{y}", at=(x, y)) for x in range(4) for y in range(10)]
    labels = trial.assign(plants, 4, seed=1)
    assert all({labels[f"{x}-{y}"] for x in range(4)} == set("ABCD") for y in range(10))
