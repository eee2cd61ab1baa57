import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from edge.core.errors import InputError
from training.evaluation.inference import run_bundle
from training.fit import write_bundle
from training.recipe import train_bundles
from training.recipes import banana, chickpea

EDGE_CAPTURE = "from edge.cli.capture import main; main()"
TINY_BANANA = {"rgb_size": "24x18", "thermal_size": "24x18", "rgb_epochs": 1}


def shares(bundle, dataset, samples, model):
    return np.array(
        [ballot.shares[model] for ballot in run_bundle(bundle, dataset, samples).values()]
    )


def dry_run(bundle, recording, folder):
    write_bundle(folder, bundle)
    # make test names a Python that has the Pi's own tflite-runtime 2.14.
    python = os.environ.get("TFLITE_RUNTIME_PYTHON", "")
    program = [python if Path(python).is_file() else sys.executable, "-c", EDGE_CAPTURE]
    command = [*program, "--dry-run", "--json", "--models", folder, recording]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return [each["payload"] for each in map(json.loads, lines) if each["topic"].endswith("/state")]


def test_p_and_q_are_the_ratio_of_the_accuracies():
    assert banana.vote_weights([60, 90]) == [2, 3]
    assert banana.vote_weights([0, 50]) == [1, 50]


def test_the_literal_net_has_the_papers_27_million_weights():
    network = banana.build("rgb", "literal", (288, 384, 3), 1, 4, "float32")
    assert network.count_params() // 2**20 == 27


def test_edge_capture_casts_the_votes_that_were_evaluated(job, dataset, split, recording, tmp_path):
    bundle, twin = train_bundles(job("banana", **TINY_BANANA, thermal_epochs=2, bfloat16=True))
    rgb, thermal = bundle.manifest.models
    assert (rgb.name, thermal.name, thermal.days) == ("rgb_single", "thermal_triplet", 3)
    for name in rgb.name, thermal.name:
        int8, unquantised = (shares(each, dataset, split.train, name) for each in (bundle, twin))
        assert int8 == pytest.approx(unquantised, abs=0.03)

    plant = dataset.by_plant[split.train[0].plant]
    ballots = {sample.day: cast for sample, cast in run_bundle(bundle, dataset, plant).items()}
    states = dry_run(bundle, recording, tmp_path / "models")
    last = [state for state in states if state["plant"] == plant[0].plant][-1]
    assert last["votes"] == bundle.vote(ballots, plant[-1].day, 7).votes
    assert sum(last["votes"].values()) == len(plant) * (rgb.weight + thermal.weight)


def test_the_lstm_reads_stored_features_and_resumes(
    job, dataset, split, recording, tmp_path, monkeypatch
):
    work = job("chickpea", size="64x64", views=1, epochs=40)
    bundle, twin = train_bundles(work)
    (model,) = bundle.manifest.models
    assert model.days == 4  # the trial's length, not the paper's 32
    int8, unquantised = (shares(each, dataset, split.train, "lstm") for each in (bundle, twin))
    assert int8 == pytest.approx(unquantised, abs=0.05)
    assert len(bundle.encode(split.train[0].observation, split.train[0].frames())) < 4 * 1280
    states = dry_run(bundle, recording, tmp_path / "models")
    assert {state["method"] for state in states if state["plant"] == split.train[0].plant} == {
        "models"
    }

    monkeypatch.setattr(chickpea, "AUGMENTATION", None)  # a second pass over the photos would fail
    assert np.array_equal(shares(train_bundles(work)[0], dataset, split.train, "lstm"), int8)


def test_the_single_image_cnn_is_fine_tuned_and_exported(job, dataset, split, recording, tmp_path):
    bundle, twin = train_bundles(job("chickpea", net="cnn", size="32x32", epochs=1))
    int8, unquantised = (shares(each, dataset, split.train, "cnn") for each in (bundle, twin))
    assert int8.sum(axis=1) == pytest.approx(1, abs=0.01)
    assert np.abs(int8 - unquantised).mean() < 0.1
    assert "models" in {state["method"] for state in dry_run(bundle, recording, tmp_path / "cnn")}


@pytest.mark.parametrize(
    ("recipe", "options", "message"),
    [
        ("banana", {"rgb_size": "8x8"}, "sides of 16 to 1024"),
        ("banana", {"rgb_size": "big"}, "rgb_size"),
        ("banana", {"epochs": 3}, "rgb_epochs"),
        ("banana", {"rgb": "none", "thermal": "none"}, "needs photos"),
        ("chickpea", {"backbone": "inception", "size": "64x64"}, "sides of 75"),
    ],
)
def test_bad_options_are_named(job, recipe, options, message):
    with pytest.raises(InputError, match=message):
        train_bundles(job(recipe, **options))
