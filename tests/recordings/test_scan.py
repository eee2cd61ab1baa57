import os
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.scene import Plant, Scene
from edge.core.errors import InputError
from edge.recordings import walk
from edge.recordings.names import Name, read_name
from edge.recordings.pairing import Frame, make_shots
from edge.recordings.scan import scan
from tests.recordings.samples import put

EXIF_TIME = "2026:09:21 08:15:00"


def found(folder, **scene):
    recording = scan(folder, Scene(**scene))
    return [
        (shot.view, str(shot.taken.date()), bool(shot.photo), bool(shot.thermal))
        for shot in recording.shots
    ]


def views(folder, **scene):
    return sorted(view for view, *_ in found(folder, **scene))


def reasons(folder, **scene):
    return {item.path.name: item.reason for item in scan(folder, Scene(**scene)).skipped}


@pytest.mark.parametrize(
    ("photo", "thermal", "plant"),
    [
        ("2026-09-20/A05_073000_rgb.jpg", "2026-09-20/A05_073000_thermal.png", "A05"),
        ("2026-09-20/ir_top_073000_rgb.jpg", "2026-09-20/ir_top_073004_thermal.png", "ir_top"),
        ("2026-09-20/A05_073000_rgb.jpg", "2026-09-20/A05_073000_thermal.csv", "A05"),
        (
            "normal/a_class/53722_20260920_153147_RGB_Treat_A_04.jpg",
            "thermal/a_class/53901_20260920_154410_Thermal_Treat_A_04.png",
            "A04",
        ),
        (
            "53722_20260920_153147_RGB_Treat_D_30_plant_0.jpg",
            "20260920_153147_IR_Treat_D_30.txt",
            "D30",
        ),
        ("A05/2026-09-20.jpg", "A05/2026-09-20.csv", "A05"),
        ("basil/2026-09-20_0730_rgb.jpg", "basil/2026-09-20_0731_thermal.png", "basil"),
        ("basil/2026-09-20/rgb.jpg", "basil/2026-09-20/thermal.png", "basil"),
        ("2026-09-20/basil/photo.jpg", "2026-09-20/basil/temps.txt", "basil"),
        ("pot 3/rgb/20260920_073000.jpg", "pot 3/thermal/20260920_073002.png", "pot 3"),
        ("20260920/A05.JPG", "20260920/A05.csv", "A05"),
        ("2026/09/20/7.jpg", "2026/09/20/7.png", "7"),
        ("2026-09-20/rgb/sweet basil.jpg", "2026-09-20/ir/sweet basil.png", "sweet basil"),
        ("rgb/A05_2026-09-20.jpg", "thermal/A05_2026-09-20.png", "A05"),
        ("RGB_images/2026-09-20/A05.jpg", "Thermal images/2026-09-20/A05.png", "A05"),
        ("house/A05_20260920T073000_vis.jpg", "house/A05_20260920T073000_ir.png", "A05"),
        ("20 Sep 2026/A05 top.jpg", "20 Sep 2026/A05 top.csv", "A05"),
        ("house/2026-09-20/07-30-00/7.jpg", "house/2026-09-20/07-31-00/7.png", "7"),
        ("2026-09-20/A05_073000_rgb (1).jpg", "2026-09-20/A05_073000_thermal.png", "A05"),
        ("20.09.2026/A05.jpg", "20.09.2026/A05.png", "A05"),
        ("A05_09-20-2026.jpg", "A05_09-20-2026.png", "A05"),
    ],
)
def test_layouts(tmp_path, photo, thermal, plant):
    put(tmp_path, photo, thermal)
    assert found(tmp_path) == [(plant, "2026-09-20", True, True)]
    assert not reasons(tmp_path)


def test_shots_come_in_order_and_pair_with_the_nearest_frame(tmp_path):
    put(tmp_path, "2026-09-21/A_070000_rgb.jpg", "2026-09-20/B_070000_rgb.jpg")
    put(tmp_path, "2026-09-20/B_080000_rgb.jpg", "2026-09-20/B_075800_thermal.png")
    put(tmp_path, "2026-09-21/A_150000_thermal.png")
    shots = scan(tmp_path, Scene()).shots
    assert [(s.view, s.taken.hour, len(s.files)) for s in shots] == [
        ("B", 7, 1), ("B", 8, 2), ("A", 7, 1), ("A", 15, 1),
    ]  # fmt: skip


def test_loose_photos_are_plants_of_their_own_dated_by_exif(tmp_path):
    put(tmp_path / "A01", "IMG_0001.jpg", "DCIM/100CANON/IMG_0002.jpg", taken=EXIF_TIME)
    put(tmp_path / "A01", "PXL_20260921_081500123.jpg", "IMG-20260921-WA0001.jpg", taken=EXIF_TIME)
    recording = scan(tmp_path / "A01", Scene())
    assert {shot.taken for shot in recording.shots} == {datetime(2026, 9, 21, 8, 15)}
    assert views(tmp_path / "A01") == [
        "IMG-20260921-WA0001", "IMG_0001", "IMG_0002", "PXL_20260921_081500123",
    ]  # fmt: skip
    assert not recording.notes


def test_phone_photos_in_a_folder_for_each_plant(tmp_path):
    put(tmp_path, "basil/IMG_0001.jpg", "A01/morning view.jpg", taken=EXIF_TIME)
    put(tmp_path, "basil/IMG_0002.jpg", "basil/IMG_0002.csv", taken="2026:09:22 08:00:00")
    assert found(tmp_path) == [
        ("A01", "2026-09-21", True, False),
        ("basil", "2026-09-21", True, False),
        ("basil", "2026-09-22", True, True),
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["leaf.jpg", "leaf.JPG"],
        ["north/leaf.jpg", "south/leaf.jpg"],
        ["wilted/1.jpg", "wilted/2.jpg", "0/1.jpg", "0/2.jpg"],
        ["frame.csv", "frame.txt", "frame.png"],
        ["2026-09-20/IMG_0001.jpg", "2026-09-21/IMG_0001.jpg"],
        ["north/2026-09-20/A01_073000_rgb.jpg", "south/2026-09-20/A01_073000_rgb.jpg"],
        ["healthy/2026-09-20/01.jpg", "stressed/2026-09-20/01.jpg"],
        ["a/A01_2026-09-20.jpg", "b/A01_2026-09-20.jpg"],
        ["A/2026-09-20.jpg", "B/2026-09-20.jpg"],
        ["phone/IMG_20260920_073000.jpg", "phone/IMG_20260920_073010.jpg"],
    ],
)
def test_different_plants_never_share_a_name(tmp_path, names):
    put(tmp_path, *names)
    assert len(set(views(tmp_path))) == len(names)


def test_a_plant_keeps_its_name_across_folders_of_different_days(tmp_path):
    put(tmp_path, "first/2026-09-20/A01_073000_rgb.jpg", "second/2026-09-27/A01_073000_rgb.jpg")
    assert views(tmp_path) == ["A01", "A01"]


def test_two_sessions_on_a_day_are_the_same_plant(tmp_path):
    put(tmp_path, "2026-09-20/morning/A01.jpg", "2026-09-20/evening/A01.jpg")
    assert views(tmp_path) == ["A01", "A01"]


def test_undated_files_take_their_file_time_and_say_so(tmp_path):
    put(tmp_path, "A01/a.jpg", "A01/b.jpg")
    for path in tmp_path.glob("A01/*"):
        os.utime(path, (0, datetime(2025, 3, 4, 9).timestamp()))
    recording = scan(tmp_path, Scene())
    assert {(s.taken.date(), s.dated_by) for s in recording.shots} == {
        (date(2025, 3, 4), "file time")
    }
    assert "--pattern" in recording.notes[0]
    assert "A01 with 2 on 2025-03-04" in recording.notes[1]


@pytest.mark.parametrize("name", ["03-04-2026/A01.jpg", "A01_03042026.jpg", "A01_26-04-03.jpg"])
def test_day_and_month_are_never_guessed(tmp_path, name):
    put(tmp_path, name)
    assert not found(tmp_path)
    assert "--pattern" in reasons(tmp_path).popitem()[1]


def test_other_dates_can_prove_the_order(tmp_path):
    put(tmp_path, "03-04-2026/A01.jpg", "13-04-2026/A01.jpg")
    assert [day for _, day, *_ in found(tmp_path)] == ["2026-04-03", "2026-04-13"]


def test_a_day_folder_or_one_file_can_be_given(tmp_path):
    put(tmp_path, "2026-09-20/A05_073000_rgb.jpg", "2026-09-20/A06_073100_rgb.jpg")
    assert views(tmp_path / "2026-09-20") == ["A05", "A06"]
    one = tmp_path / "2026-09-20/A05_073000_rgb.jpg"
    assert found(one) == [("A05", "2026-09-20", True, False)]
    with pytest.raises(InputError, match="no such folder"):
        scan(tmp_path / "absent", Scene())


def test_our_names_give_the_plant_without_a_day_folder(tmp_path):
    put(tmp_path, "A05_073000_rgb.jpg", "A05_073000_thermal.png", taken=EXIF_TIME)
    assert found(tmp_path) == [("A05", "2026-09-21", True, True)]


def test_the_config_helps_to_find_names(tmp_path):
    put(tmp_path, "1042_2026-09-20.jpg", "basil.jpg", taken=EXIF_TIME)
    assert views(tmp_path, plants=(Plant(id="1042"), Plant(id="basil"))) == ["1042", "basil"]
    assert views(tmp_path, plants=(Plant(id="A", region=(0, 0, 1, 1)),)) == ["bench", "bench"]


def test_litter_is_ignored_and_every_other_file_has_a_reason(tmp_path):
    put(tmp_path, "leaf.jpg", "._leaf.jpg", "__MACOSX/leaf.jpg", "truth/leaf.png", "Thumbs.db")
    put(tmp_path, "labels.csv", "rig.yaml", "events.csv", "masks/leaf.png", "leaf_mask.png")
    put(tmp_path, "phone.heic", "leaf_thermal.jpg", "app.jpg", "app_temps.txt", "app_meta.json")
    (tmp_path / "notes.txt").write_text("Watered 1, 2, 3 and 4 on Monday.\nThe rest can wait.\n")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.png").write_text("not a picture")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "gone.jpg").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.jpg")
    assert views(tmp_path) == ["app_temps", "leaf"]
    expected = {
        "masks": "masks", "leaf_mask.png": "mask", "phone.heic": "JPEG", "notes.txt": "not a table",
        "leaf_thermal.jpg": "no use for temperatures", "app.jpg": "false-colour",
        "empty.jpg": "empty", "text.png": "not a picture", "gone.jpg": "link", "pipe.jpg": "plain",
    }  # fmt: skip
    given_reasons = reasons(tmp_path)
    assert given_reasons.keys() == expected.keys()
    assert all(word in given_reasons[name] for name, word in expected.items())


def test_a_name_that_is_not_utf8_gives_a_usable_view(tmp_path):
    put(tmp_path, os.fsdecode(b"caf\xe9.jpg"))
    assert views(tmp_path) == ["caf\\xe9"]


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(walk, "MAX_FILES", 2)
    put(tmp_path, "a.jpg", "b.jpg", "c.jpg")
    with pytest.raises(InputError, match="over 2 files"):
        scan(tmp_path, Scene())


PIECES = st.sampled_from([*"_-. (/)", "2026", "09", "20", "073000", "rgb", "IR", "A05", "IMG", "٣"])
PATHS = st.lists(PIECES | st.text(max_size=3), max_size=12).map("".join)


@given(PATHS, PATHS, PATHS)
def test_any_name_is_read_and_no_plant_is_blank(root, folders, stem):
    assert read_name(root, folders, stem).plant != ""


def test_the_real_bananas(shared_data):
    folder = shared_data / "banana"
    assert views(folder) == ["bench_1", "bench_2", "bench_3", "bench_4", "cutout_1", "cutout_2"]
    assert "no use for temperatures" in reasons(folder)["thermal_false_colour.jpg"]


def test_real_thermal_files_and_masks_keep_apart(shared_data):
    assert len(set(views(shared_data / "thermal-files"))) == 11
    assert len(set(views(shared_data / "masks" / "komatsuna"))) == 78


def test_a_flir_file_and_a_photo_from_two_folders_show_one_plant(tmp_path):
    def views(second_kind):
        taken = datetime(2026, 9, 20, 8)
        frames = [
            Frame(f"{at}/A01.jpg", Name(at, plant="A01", place=at), kind, taken, "exif", False)
            for at, kind in (("phone", "photo"), ("e8", second_kind))
        ]
        return {shot.view for shot in make_shots(tmp_path, frames, None)}

    assert views("flir") == {"A01"}
    assert views("photo") == {"phone/A01", "e8/A01"}
