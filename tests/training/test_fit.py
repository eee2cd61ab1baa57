"""edge-train fit as a user runs it, on small simulated trials."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from edge.core.errors import GateError
from edge.simulator.recording import write_recording
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from tests.needs import need
from training.cli.fit import command

ROOT = Path(__file__).resolve().parents[2]


def fit(trial, out):
    arguments = [str(trial), "--out", str(out), "--option", "epochs=2"]
    result = CliRunner().invoke(command, arguments)
    assert (out / "evaluation.json").exists(), result.exc_info
    return result, json.loads((out / "evaluation.json").read_text())


def python(program, script, *arguments):
    return subprocess.run(
        [program, "-c", script, *arguments], cwd=ROOT, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fit")
    write_recording(folder / "trial", plants=24, days=8, seed=5, truth=False)
    return folder / "models", *fit(folder / "trial", folder / "models")


def test_a_small_trial_with_a_real_effect_gives_a_bundle(fitted):
    out, result, evaluation = fitted
    assert (result.exit_code, evaluation["failed_gates"]) == (0, []), result.output
    assert [control["name"] for control in evaluation["controls"]] == [
        "pre-treatment",
        "background",
    ]
    manifest = load_bundle(out).manifest
    assert [(model.camera, model.days) for model in manifest.models] == [("rgb", 8), ("thermal", 3)]
    assert len(evaluation["tested_on"]) == 8
    assert not set(evaluation["tested_on"]) & set(manifest.provenance.learned_from)
    assert str(out.parent) not in (out / "bundle.json").read_text()
    assert all(path.is_file() for path in out.iterdir())


def test_the_pis_own_runtime_runs_new_and_shipped_networks(fitted):
    program = os.environ.get("TFLITE_RUNTIME_PYTHON", "")
    need(Path(program).is_file(), "TFLITE_RUNTIME_PYTHON, a Python with tflite-runtime 2.14")
    files = [*fitted[0].glob("*.tflite"), *DEMO_BUNDLE.parent.rglob("*.tflite")]
    script = """if True:
        import sys, tflite_runtime.interpreter
        for path in sys.argv[1:]:
            network = tflite_runtime.interpreter.Interpreter(path)
            network.allocate_tensors()
            network.invoke()
            print(tflite_runtime.__version__, network.get_input_details()[0]["dtype"].__name__)
    """
    result = python(program, script, *files)
    assert len(files) >= 9
    assert result.stdout.splitlines() == ["2.14.0 int8"] * len(files), result.stderr


def test_treatments_that_differ_only_in_their_light_are_refused(tmp_path):
    write_recording(tmp_path / "trial", plants=24, days=6, seed=6, truth=False, confounded=True)
    for path in (tmp_path / "trial").rglob("*_thermal.png"):
        path.unlink()
    result, evaluation = fit(tmp_path / "trial", tmp_path / "models")
    assert isinstance(result.exception, GateError)
    assert "pre_treatment" in evaluation["failed_gates"]
    assert "random order" in result.output
    written = {path.name for path in (tmp_path / "models").iterdir()}
    assert written == {"evaluation.json", "evaluation.html"}


def test_without_tensorflow_it_says_how_to_get_it(tmp_path):
    script = "import sys; sys.modules['tensorflow'] = None; from training.cli import main; main()"
    result = python(sys.executable, script, "fit", tmp_path, "--out", tmp_path / "models")
    assert result.returncode == 2
    assert "pip install '.[train]'" in result.stderr
