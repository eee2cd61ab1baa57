import csv
import json
import subprocess
import sys

import cv2
import pytest

from edge.config.loading import recording_scene
from edge.core.errors import InputError
from edge.recordings.load import load_shot
from edge.recordings.scan import scan
from edge.simulator.recording import write_recording


def test_a_recording_reads_back_as_its_truth_says(tmp_path):
    write_recording(tmp_path, plants=4, days=4, seed=5, air_sensor=True)
    scene = recording_scene(tmp_path)
    recording = scan(tmp_path, scene)
    assert (len(recording.shots), recording.skipped) == (16, [])
    assert not scene.plants and scene.alignment is None

    shot = recording.shots[-1]
    with (tmp_path / "truth/plants.csv").open() as file:
        (truth,) = (row for row in csv.DictReader(file) if row["taken"] == str(shot.taken))
    mask = cv2.imread(str(tmp_path / "truth" / shot.thermal.relative_to(tmp_path)), 0) == 255
    capture = load_shot(shot, scene, 640)
    seen_c = capture.thermal.values[mask].mean() - float(truth["camera_offset_c"])
    assert seen_c == pytest.approx(float(truth["leaf_c"]), abs=0.8)
    assert capture.air.celsius == pytest.approx(float(truth["air_c"]), abs=0.6)
    labels = (tmp_path / "labels.csv").read_text().splitlines()
    assert labels[:2] == ["plant,label,from", "A01,A,2026-09-04"]
    assert json.loads((tmp_path / "truth/simulation.json").read_text())["seed"] == 5


def test_a_shared_view_names_its_regions(tmp_path):
    write_recording(tmp_path, plants=6, days=2, columns=3, surfaces=True)
    scene = recording_scene(tmp_path)
    assert len(scene.views()["bench"]) == 6 and scene.surfaces.wet
    assert [shot.view for shot in scan(tmp_path, scene).shots] == ["bench"] * 2


def test_a_folder_that_holds_something_is_left_alone(tmp_path):
    (tmp_path / "mine.txt").write_text("mine")
    for target in tmp_path, tmp_path / "mine.txt":
        with pytest.raises(InputError, match="already holds"):
            write_recording(target, plants=1, days=1)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]


def test_the_command_needs_no_tensorflow(tmp_path):
    script = "import sys; sys.modules['tensorflow'] = None; from training.cli import main; main()"
    options = ["simulate", tmp_path / "new/trial", "--plants", "2", "--days", "1"]
    subprocess.run([sys.executable, "-c", script, *options], check=True)
    assert len(list(tmp_path.glob("new/trial/2026-09-01/*"))) == 4
