import shutil
import threading
from unittest import mock

from edge.config.rig import Config
from edge.config.scene import Scene
from edge.pipeline.folders import ingest_recording
from edge.pipeline.pipeline import Pipeline
from edge.recordings.scan import scan
from edge.simulator.recording import write_recording
from edge.store import history
from edge.store.database import connect


def test_a_replay_encodes_each_look_once_on_a_worker_after_the_check_for_repeats(tmp_path):
    write_recording(tmp_path, plants=4, days=2, seed=3, truth=False)
    original, copy = sorted(tmp_path.glob("*/A01_*.jpg"))
    shutil.copy(original, copy)
    encoded = []

    def encode(seen, frames):
        assert threading.current_thread() is not threading.main_thread()
        encoded.append((seen.day.day, seen.plant, frames.photo is not None))
        return b"features"

    pipeline = Pipeline(Config(rig="r"), connect(None), mock.Mock(id="bundle", encode=encode))
    ingest_recording(pipeline, scan(tmp_path, Scene()), {}, lambda: None)
    assert len(encoded) == 8
    assert [(day, plant) for day, plant, has_photo in encoded if not has_photo] == [(2, "A01")]
    assert "exact repeat" in dict(history.skipped(pipeline.db))[str(copy.relative_to(tmp_path))]
