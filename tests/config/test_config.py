from datetime import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.loading import load_config, recording_scene
from edge.config.scene import Scene
from edge.core.errors import InputError


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "rig.yaml").write_bytes(text.encode(encoding))
        return load_config(tmp_path / "rig.yaml")

    return load


def test_values_mean_what_was_typed(load):
    config = load(
        "rig: 007\nschedule: {start: 7:30, end: 10:00}\n"
        "plants:\n- {id: 010, reference: Yes}\n- {id: no}\n- {id: 1e3}\n- {id: null}\n"
    )
    assert (config.rig, config.schedule.start, config.schedule.end) == (
        "007",
        time(7, 30),
        time(10),
    )
    assert [plant.id for plant in config.plants] == ["010", "no", "1e3", "null"]
    assert [plant.reference for plant in config.plants] == [True, False, False, False]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_from_windows(load, encoding):
    assert load("rig: serre-été\r\nvote_days: 5\r\nmqtt:\r\n", encoding).rig == "serre-été"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "rig is missing"),
        ("rig: a\nmqtt: {hots: b}", "line 2: mqtt: unknown key 'hots': did you mean host"),
        ("rig: a\nrig: b", "rig is given twice"),
        ("rig: a/b", "rig 'a/b' is not allowed"),
        ("rig: “a”", "straight quotes"),
        ("rig: a\nplants:\n\t- {id: a}", "never tabs"),
        ("rig: a\nplants: [{id: ../x}]", "id '../x' is not allowed"),
        ("rig: a\nplants: [{id: a}, {id: A}]", "listed twice"),
        ("rig: a\nplants: [{id: a, reference: maybe}]", "plants.reference: 'maybe' should be true"),
        ("rig: a\nplants: [{id: a, region: [0.5, 0, 0.6, 1]}]", "inside the picture"),
        ("rig: a\nplants: [{id: a, view: v}, {id: b, view: v}]", "give each a region"),
        ("rig: a\nschedule: {end: 7.30}", "schedule.end: '7.30' should be a 24-hour time"),
        ("rig: a\nschedule: {start: 11:00}", "start must be before end"),
        ("rig: a\ntimezone: Mars/Base", "timezone 'Mars/Base' is not known"),
        ("rig: a\ncamera: {type: picamera}", "did you mean picamera2"),
        ("rig: a\nvote_days: 0", "line 2: vote_days"),
        ("rig: a\nvote_days: 1.5", "line 2: vote_days"),
        ("rig: a\nplants:\n- {id: a}\n- {id: b, region: [0, 0, 2, 1]}", "line 4: plants.region"),
        ("rig: a\narchive: {keep_from: 01/02/2026}", "such as 2026-09-20"),
        ("rig: a\nplants: " + "[" * 100_000, "nesting depth"),
        ("rig: a\nplants:\n" + "- id: a\n" * 5001, "5000 at most"),
        ("rig: a\n#" + "x" * 1_000_000, "over the limit"),
    ],
    ids=lambda text: text[:40],
)
def test_an_error_names_the_key_and_the_remedy(load, text, words):
    with pytest.raises(InputError) as error:
        load(text)
    assert words in str(error.value)


def test_a_grid_makes_plants_and_the_list_describes_them(load):
    config = load("rig: a\ngrid: {rows: 2, columns: 2}\nplants: [{id: B02, reference: true}]")
    assert [plant.id for plant in config.plants] == ["A01", "A02", "B01", "B02"]
    assert config.plants[3].reference
    assert config.plants[3].region == (0.5, 0.5, 0.5, 0.5)


def test_paths_count_from_the_file(load, tmp_path):
    config = load("rig: a\nstate_dir: state\nmqtt: {host: h, username: u, password_file: secret}")
    assert config.state_dir == str(tmp_path / "state")
    assert config.mqtt.password_file == str(tmp_path / "secret")


def test_a_recording_describes_only_its_frames_and_gives_way_to_options(tmp_path):
    (tmp_path / "rig.yaml").write_text(
        "rig: x\nmqtt: {host: elsewhere}\nstate_dir: /x\npattern: own\nthermal_unit: own\n"
    )
    assert recording_scene(tmp_path, Scene(pattern="given")) == Scene(
        pattern="given", thermal_unit="own"
    )


PIECES = ["rig", "plants", "id", "mqtt", "host", "camera", "type", "grid", "rows", "end"]
PIECES += ["schedule"]
PIECES += [": ", "\n", "  ", "- ", "{", "}", "[", "]", ", ", "a", "1", "&a ", "*a", "!", "? ", "\0"]


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_a_config_or_a_message(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzz.yaml"
    path.write_text("rig: a\n" + "".join(pieces))
    try:
        assert load_config(path).rig.startswith("a")
    except InputError as error:
        assert str(error).startswith(str(path))
