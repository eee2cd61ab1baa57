import contextlib
import shutil

import pytest

from edge.config.rig import Config
from edge.config.scene import Alignment
from edge.store import key_value
from edge.store.state_folder import StateFolder


@pytest.mark.parametrize("lost", [(), ("*-shm",)])
def test_the_calibration_is_read_from_what_a_power_cut_left_and_no_file_changes(tmp_path, lost):
    live, cut = (StateFolder(Config(rig="r", state_dir=str(tmp_path / n))) for n in ("a", "b ?#"))
    alignment = Alignment(x=0.5, y=0.5, width=1.0)
    with contextlib.closing(live.connect()) as db:
        key_value.ALIGNMENT.put(db, alignment)
        shutil.copytree(live.path, cut.path, ignore=shutil.ignore_patterns(*lost))
    before = {path: path.read_bytes() for path in cut.path.iterdir()}
    assert cut.alignment() == alignment
    assert {path: path.read_bytes() for path in cut.path.iterdir()} == before
