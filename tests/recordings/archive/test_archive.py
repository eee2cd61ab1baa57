import os
import shutil
from datetime import date, datetime
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from edge.config.loading import recording_scene
from edge.config.scene import Alignment, Plant, Scene
from edge.core.frames import Air, Thermal
from edge.recordings.archive.frames import describe, write_shot
from edge.recordings.archive.prune import prune
from edge.recordings.archive.sidecar import read_sidecar
from edge.recordings.files import write_atomically
from edge.recordings.load import load_shot
from edge.recordings.scan import scan
from tests.recordings.samples import picture, saved, scene_c

TAKEN = datetime(2026, 9, 20, 7, 30)
JPEG = saved(picture())


def replayed(folder, **scene):
    recording = scan(folder, Scene(**scene))
    assert not recording.skipped
    (shot,) = recording.shots
    return shot, load_shot(shot, recording.scene, 64)


@pytest.mark.parametrize("level", [-35, -2, 24, 70])
def test_a_shot_survives_the_archive(tmp_path, level):
    celsius = scene_c(level=level).astype(np.float32)
    write_shot(tmp_path, "A05", TAKEN, JPEG, Thermal(celsius), Air(21.5, 60), {"gain": 2})
    shot, capture = replayed(tmp_path, thermal_unit="kelvin")  # the file's own mark wins
    assert (capture.view, capture.taken, capture.air) == ("A05", TAKEN, Air(21.5, 60))
    assert read_sidecar(shot.sidecar).settings == {"gain": 2}
    assert (tmp_path / "2026-09-20/A05_073000_rgb.jpg").read_bytes() == JPEG
    np.testing.assert_allclose(capture.thermal.values, celsius, atol=0.006)
    plain = cv2.imread(str(tmp_path / "2026-09-20/A05_073000_thermal.png"), cv2.IMREAD_UNCHANGED)
    np.testing.assert_allclose(plain.view(np.int16) / 100, celsius, atol=0.006)


@pytest.mark.parametrize("view", ["rgb", "A_073000", "sown-2026-03-01", "IMG_1", "é.1", "x_mask"])
def test_any_plant_name_survives(tmp_path, view):
    write_shot(tmp_path, view, TAKEN, JPEG, None)
    assert (replayed(tmp_path)[0].view, replayed(tmp_path)[0].taken) == (view, TAKEN)


def test_counts_stay_counts_even_when_renamed(tmp_path):
    counts = np.rint(100 * scene_c()).astype(np.float32)
    write_shot(tmp_path, "A05", TAKEN, None, Thermal(counts, celsius=False))
    day = tmp_path / "2026-09-20"
    (day / "A05_073000_counts.png").rename(day / "A05_073000_thermal.png")
    thermal = replayed(tmp_path)[1].thermal
    assert not thermal.celsius and (thermal.values == counts).all()


def test_a_damaged_sidecar_costs_only_the_air(tmp_path):
    write_shot(tmp_path, "A05", TAKEN, JPEG, None, Air(20))
    (tmp_path / "2026-09-20/A05_073000_meta.json").write_text('{"version": 1, "air"')
    capture = replayed(tmp_path)[1]
    assert capture.photo and capture.air is None


def test_the_description_reads_back(tmp_path):
    plants = (Plant(id="007", reference=True, at=(1, 2)), Plant(id="no", group="1e3", at=(9, 2)))
    scene = Scene(plants=plants, alignment=Alignment(x=0.5, y=0.4, width=0.3))
    describe(tmp_path, Scene(plants=plants, alignment=scene.alignment, pattern="{plant}"))
    assert recording_scene(tmp_path) == scene


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_link_or_a_pipe_is_written_through_and_not_replaced(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write_atomically(tmp_path / "link", b"new")
    assert (tmp_path / "target").read_bytes() == b"new"
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_atomically(tmp_path / "pipe", b"new")
        assert reader.read() == b"new"


DAYS = [date(2026, month, 1) for month in range(1, 6)]


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """Five days, on a disk that gains one byte for each photo removed."""
    for day in DAYS:
        write_shot(tmp_path, "A", datetime.combine(day, TAKEN.time()), JPEG, None, Air(20))

    def disk_usage(_):
        return SimpleNamespace(free=5 - len(list(tmp_path.glob("*/*_rgb.jpg"))))

    monkeypatch.setattr(shutil, "disk_usage", disk_usage)
    return tmp_path


def test_pruning_takes_the_oldest_days_and_no_more_than_it_needs(archive):
    assert prune(archive, 0, today=DAYS[-1]) == ([], False)
    assert prune(archive, 2, today=DAYS[-1]) == (DAYS[:2], False)
    assert sorted(path.name for path in archive.iterdir()) == list(map(str, DAYS[2:]))


def test_pruning_spares_recent_days_whatever_the_clock_says(archive):
    assert prune(archive, 9, keep_from=DAYS[1], today=DAYS[-1]) == (DAYS[:1], False)
    assert prune(archive, 9, today=DAYS[2]).removed == DAYS[1:2]
    assert prune(archive, 9, today=date(2099, 1, 1)).removed == DAYS[2:4]


def test_pruning_touches_only_what_the_rig_wrote(archive, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (archive / "2025-01-01").symlink_to(elsewhere)
    kept = [archive / "2026-01-01/notes.txt", elsewhere / "A_073000_meta.json", archive / "a.jpg"]
    for path in kept:
        path.touch()
    assert prune(archive, 9, today=DAYS[-1]).removed == DAYS[:4]
    assert all(path.exists() for path in kept)


@pytest.mark.parametrize(
    ("labels", "removed"),
    [("plant,label,from\nA,B,2026-03-10\n", 2), ("plant,label\nA,B\n", 0), ("damaged", 0)],
)
def test_a_trial_and_its_baseline_are_never_pruned(archive, labels, removed):
    (archive / "labels.csv").write_text(labels)
    assert prune(archive, 9, today=DAYS[-1]) == (DAYS[:removed], True)
