import contextlib
import os
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.recordings.load import load_shot
from edge.recordings.pattern import Pattern
from edge.recordings.scan import scan
from tests.recordings.samples import put

POTS = Scene(
    pattern="{month}{day}{time}_{kind}_IMG_{plant}_top{year=2018}",
    thermal_unit="F = -6.08e-6x^2 + 0.17158063x - 920.665168",
)


@pytest.mark.parametrize(
    ("pattern", "name", "plant", "taken"),
    [
        ("{day}-{month}-{year}/{plant}", "03-04-2026/a_b.jpg", "a_b", "2026-04-03 12:00"),
        ("{month}-{day}-{year}/{plant}.jpg", "x/3-4-2026/7.jpg", "7", "2026-03-04 12:00"),
        ("{plant}\\{yy}{month}{day}_{hour}h", "p/260403_7h.jpg", "p", "2026-04-03 07:00"),
        ("cam*_{date}T{time}_{plant}", "CAM2_20260403T07.30.00_x.jpg", "x", "2026-04-03 07:30"),
        ("{plant} ({day}{month}){year=2020}", "p (3Apr).jpg", "p", "2020-04-03 12:00"),
        ("{plant}_*", "2026-04-03/p_q_r.jpg", "p", "2026-04-03 12:00"),
        ("{plant=only}*", "IMG_20260403_073000.jpg", "only", "2026-04-03 07:30"),
        ("{day}.{month}.{year}/*", "03.04.2026/A01.jpg", "A01", "2026-04-03 12:00"),
    ],
)
def test_patterns(tmp_path, pattern, name, plant, taken):
    put(tmp_path, name)
    (shot,) = scan(tmp_path, Scene(pattern=pattern)).shots
    assert (shot.view, shot.taken) == (plant, datetime.fromisoformat(taken))


def test_with_no_year_the_date_is_the_last_before_the_file_was_saved(tmp_path):
    put(tmp_path, "1230_p.jpg", "0102_p.jpg")
    for path in tmp_path.iterdir():
        os.utime(path, (0, datetime(2025, 1, 5).timestamp()))
    recording = scan(tmp_path, Scene(pattern="{month}{day}_{plant}"))
    assert [str(shot.taken.date()) for shot in recording.shots] == ["2024-12-30", "2025-01-02"]
    assert "{year=" in recording.notes[0]


def test_folders_above_the_pattern_keep_plants_apart(tmp_path):
    put(tmp_path, "north/20260403_p.jpg", "south/20260403_p.jpg", "ir/south/20260403_p.png")
    shots = scan(tmp_path, Scene(pattern="{date}_{plant}")).shots
    assert [(shot.view, len(shot.files)) for shot in shots] == [("north/p", 1), ("south/p", 2)]


def test_files_that_do_not_fit_are_listed(tmp_path):
    put(tmp_path, "other.jpg", "20260231_p.jpg")
    skipped = scan(tmp_path, Scene(pattern="{date}_{plant}")).skipped
    assert ["does not exist" in skipped[0].reason, "not fit" in skipped[1].reason] == [True, True]


@pytest.mark.parametrize(
    ("pattern", "why"),
    [
        ("{pot}", "not a field"),
        ("{plant", "no partner"),
        (r"(?P<plant>\d+)", "no field"),
        ("{plant}_{day}", "no {month}"),
        ("{month}{day}{year=18}", "cannot be a year"),
        ("{date}{year=2018}", "twice"),
        ("*a*a*a*a*a{plant}", "more than 5"),
    ],
)
def test_a_bad_pattern_is_refused_up_front(tmp_path, pattern, why):
    with pytest.raises(InputError) as refusal:
        scan(tmp_path, Scene(pattern=pattern))
    assert why in str(refusal.value)


PARTS = ["{plant}", "{kind}", "{date}", "{time}", "{day}", "{month}", "{yy}", *"*{}_/=(\\"]


@given(st.lists(st.sampled_from(PARTS), max_size=6).map("".join), st.text("0129_/ar", max_size=16))
def test_any_pattern_reads_or_refuses(text, path):
    with contextlib.suppress(InputError):
        pattern = Pattern(text)
        assert pattern.read(path, datetime(2026, 1, 1) if pattern.lacks_year else None).plant != ""


def test_the_real_pots_are_6_plants_over_8_days(shared_data):
    recording = scan(shared_data / "pots-rgbt", POTS)
    assert len(recording.shots) == 77 and not recording.skipped
    assert len({shot.view for shot in recording.shots}) == 6
    assert len({shot.taken.date() for shot in recording.shots}) == 8
    capture = load_shot(recording.shots[0], POTS, 256)
    assert capture.photo and 20 < capture.thermal.values.mean() < 27


def test_without_options_the_messages_name_them(shared_data):
    recording = scan(shared_data / "pots-rgbt", Scene())
    assert "--pattern" in recording.notes[0]
    assert "--thermal-unit" in load_shot(recording.shots[0], Scene(), 256).thermal_problem
