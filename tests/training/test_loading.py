import shutil
from datetime import time, timedelta

import pytest
from msgspec.structs import replace

from edge.core.errors import InputError
from edge.recordings.archive.measured_looks import VERSION, MeasuredLook, MeasuredLooks, write_looks
from edge.simulator.recording import write_recording
from training.loading import load_dataset

PLANTS = [f"{letter}0{number}" for letter in "ABCD" for number in (1, 2)]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loading") / "trial"
    write_recording(folder, plants=8, days=2, seed=1, truth=False)
    return folder


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def labelled(original, tmp_path):
    def copy(*rows, name="trial"):
        folder = shutil.copytree(original, tmp_path / name)
        (folder / "labels.csv").write_text("\n".join(rows))
        return folder

    return copy


def by_plant(since="2026-09-02", plants=PLANTS):
    return ["plant,label,from", *(f"{p},{'A' if p < 'C' else 'D'},{since}" for p in plants)]


def test_frames_from_before_the_treatment_are_never_stressed(labelled, cache):
    dataset = load_dataset([labelled(*by_plant())], cache)
    assert [(s.treatment, s.label, s.days_treated) for s in dataset.by_plant["D01"]] == [
        (1, 0, -1),
        (1, 1, 0),
    ]
    assert dataset.simulated
    assert dataset.recordings == ("trial",)
    frames = dataset.samples[0].frames()
    assert frames.photo_mask.mean() == pytest.approx(dataset.samples[0].observation.cover, abs=1e-4)
    assert frames.thermal.values[frames.thermal_mask].mean() == pytest.approx(
        dataset.samples[0].observation.canopy_c, abs=0.5
    )


def test_one_id_in_two_recordings_is_two_histories_on_one_side_of_the_split(labelled, cache):
    first, second = (labelled(*by_plant(), name=name) for name in ("first", "second"))
    dataset = load_dataset([first, second, first], cache)
    assert len(dataset.by_plant) == 16
    assert {sample.unit for sample in dataset.samples} == set(PLANTS)


def test_labels_by_file_may_change_from_day_to_day(original, labelled, cache):
    rows = [
        f"{path.relative_to(original)},{'wet' if path.parent.name.endswith('1') else 'dry'}"
        for path in original.glob("*/*.jpg")
    ]
    dataset = load_dataset([labelled("file,label", *rows)], cache, classes="wet,dry")
    assert [sample.label for sample in dataset.by_plant["B02"]] == [0, 1]


def test_rows_and_plants_that_do_not_meet_are_named(labelled, cache, capsys):
    dataset = load_dataset([labelled(*by_plant(plants=[*PLANTS[1:], "Z09"]))], cache)
    said = capsys.readouterr().err
    assert "no frames of Z09" in said
    assert "no label for frames of A01" in said
    assert "A01" not in dataset.by_plant


def test_frames_are_observed_again_only_when_one_changes(labelled, cache, capsys):
    folder = labelled(*by_plant())
    load_dataset([folder], cache)
    capsys.readouterr()
    assert len(load_dataset([folder], cache).samples) == 16
    assert "observed before" in capsys.readouterr().err
    for path in folder.glob("2026-09-01/A01_*"):
        path.write_bytes(b"damaged")
    assert len(load_dataset([folder], cache).samples) == 15
    assert "Left out 1 of 16" in capsys.readouterr().err


def test_a_repeated_frame_is_left_out_as_on_the_rig(labelled, cache, capsys):
    folder = labelled(*by_plant())
    shutil.copy(*sorted(folder.glob("*/A01_*.jpg")))
    dataset = load_dataset([folder], cache)
    assert [str(sample.day) for sample in dataset.by_plant["A01"]] == ["2026-09-01"]
    assert "exact repeat" in capsys.readouterr().err


def test_a_repeat_of_a_look_that_was_archived_without_frames_is_left_out(labelled, cache):
    folder = labelled(*by_plant())
    seen = load_dataset([folder], cache).by_plant["A01"][0].observation
    earlier = MeasuredLook(replace(seen, taken=seen.taken - timedelta(minutes=30)))
    write_looks(folder, MeasuredLooks(VERSION, "A01", seen.day, (time(7), time(10)), [earlier]))
    assert len(load_dataset([folder], cache).by_plant["A01"]) == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["plant,label", "pot1,A", "pot2,D"], "names pot1, pot2, but the recording holds A01"),
        (by_plant(since="2027-09-02"), "'from' is after the last frame of A01"),
        ([*by_plant(plants=PLANTS[1:]), "A01,Aa,"], "'Aa' has frames of 1 plants.*spelling"),
        (["plant,label", *(f"{p},A" for p in PLANTS)], "two classes"),
        (["plant,label", *(f"{p},{p[-1]}" for p in PLANTS)], "--classes"),
        (["plant,label,group", *(f"{p},{'AD'[p > 'C']},g" for p in PLANTS)], "1 groups"),
    ],
)
def test_bad_labels_are_refused_before_any_frame_is_read(labelled, tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        load_dataset([labelled(*rows)], tmp_path / "cache")
    assert not (tmp_path / "cache").exists()
