import json
import shutil

import pytest
from click.testing import CliRunner

from edge.core.errors import InputError
from training.cli.evaluate import command
from training.evaluation import experiments
from training.fit import write_bundle
from training.recipe import Job, train_bundles

TINY = {"rgb_size": "16x16", "rgb_epochs": "1", "thermal": "none"}


@pytest.fixture(scope="module")
def models(dataset, split, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    job = Job("banana", dataset, split.train, split.validation, 0, folder / "work", TINY)
    write_bundle(folder, train_bundles(job)[0])
    return folder


@pytest.fixture
def evaluate(recording, models, cache, tmp_path):
    def run(*arguments, recording=recording, out=tmp_path / "out"):
        given = [recording, "--models", models, "--out", out, "--cache", cache, *arguments]
        result = CliRunner().invoke(command, list(map(str, given)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return json.loads((out / "evaluation.json").read_bytes())

    return run


@pytest.fixture
def jobs(monkeypatch):
    trained = []
    monkeypatch.setattr(
        experiments, "train_bundles", lambda job: trained.append(job) or train_bundles(job)
    )
    return trained


def test_it_tests_only_on_plants_that_the_bundle_never_saw(evaluate, split):
    found = evaluate("--study", "noise")
    assert set(found["tested_on"]) == {sample.unit for sample in split.test}
    assert {control["name"] for control in found["controls"]} == {"pre-treatment", "background"}
    unknown = {
        name: row["unknown"]["value"] for name, row in found["tables"]["noise"]["rows"].items()
    }
    assert (unknown["noisy, as on the Pi"], unknown["noisy, never abstaining"]) == (1, 0)


def test_folds_test_every_plant_once_and_are_not_trained_twice(evaluate, jobs, dataset):
    arguments = "--study", "folds", "--folds", 2, "--repeats", 1
    found = evaluate(*arguments)
    first, second = ({sample.unit for sample in job.train + job.validation} for job in jobs)
    assert not first & second
    score = found["tables"]["folds"]["rows"]["accuracy"]["1 day"]
    assert (score["units"], score["count"]) == (8, sum(s.treated for s in dataset.samples))
    assert evaluate(*arguments) == found
    assert len(jobs) == 2


def test_later_days_are_hidden_from_the_training(evaluate, jobs):
    rows = evaluate("--study", "later-days")["tables"]["later_days"]["rows"]
    early = jobs[0]
    last = max(sample.day for sample in [*early.train, *early.validation, *early.dataset.samples])
    assert str(last) == "2026-09-03"
    score = rows["trained up to 2026-09-03"]["1 day"]
    assert score["count"] == score["units"]  # the one day that is left


def test_the_papers_own_tables(evaluate):
    sizes = "banana.thermal_size=16x16", "banana.thermal_epochs=1", "chickpea.size=32x32"
    options = [f"--option={each}" for each in (*sizes, "chickpea.views=1", "chickpea.epochs=1")]
    found = evaluate("--study", "banana", "--study", "sessions", *options)
    tables = found["tables"]
    assert {name: list(row) for name, row in tables["banana_networks"]["rows"].items()} == {
        name: ["shallow rgb", "shallow thermal"]
        for name in ("plain", "augmented", "triplets, augmented")
    }
    assert len(tables["banana_vote_length"]["rows"]) == 8
    assert list(tables["sessions"]["rows"]["macro precision"]) == ["1", "2", "4"]
    assert "size=32x32" in found["training"]["chickpea options"]


def test_mistakes_are_named(evaluate, models, recording, tmp_path):
    with pytest.raises(InputError, match="name another --out"):
        evaluate(out=models)
    with pytest.raises(InputError, match="like banana"):
        evaluate("--option", "epochs=3")
    with pytest.raises(InputError, match="rgb_epochs"):
        evaluate("--full", "--option", "banana.epochs=3")
    other = shutil.copytree(recording, tmp_path / "other")
    (other / "labels.csv").write_text("plant,label\nA01,A\nD01,dry\n")
    with pytest.raises(InputError, match="the bundle knows only A, D"):
        evaluate(recording=other)
