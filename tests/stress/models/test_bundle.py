import hashlib
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.default_recipe import soil_hidden
from edge.config.scene import Scene
from edge.core.errors import InputError
from edge.core.frames import Thermal
from edge.pipeline.replay import observe_recording
from edge.recordings.scan import scan
from edge.simulator.recording import write_recording
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle

DAYS = 11
DRY_DAYS = {"A": (), "B": range(3, 8), "C": range(DAYS), "D": range(3, DAYS)}
BUNDLE = load_bundle(DEMO_BUNDLE)


def looks(folder, most=None):
    recording = scan(folder, Scene())
    shots = [shot for shot in recording.shots if shot.photo]
    recording = replace(recording, shots=shots[:: 1 + len(shots) // (most or len(shots) + 1)])
    return [each for _, each in observe_recording(recording, lambda _, seen: seen.looks[0])]


@pytest.fixture(scope="module")
def plants(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bundle") / "bench"
    write_recording(
        folder, 8, DAYS, 77, truth=False, watering=lambda p, d: 0.4 if d in DRY_DAYS[p[0]] else 1
    )
    found = {}
    for look in looks(folder):
        found.setdefault(look.observation.plant, []).append(look)
    return found


def verdicts(days):
    history, ballots, found = {}, {}, []
    for look in days:
        seen = look.observation
        history[seen.day] = BUNDLE.encode(seen, look.frames)
        ballots[seen.day] = BUNDLE.classify(history)
        found.append(BUNDLE.vote(ballots, seen.day, 7))
    return found


def changed(look, **frames):
    return replace(look, frames=replace(look.frames, **frames))


def test_both_models_vote_on_their_own_kind(plants):
    reasons = [verdict.reason for days in plants.values() for verdict in verdicts(days)]
    assert np.mean(["photo" in r and "thermal" in r and ";" not in r for r in reasons]) > 0.95


@pytest.mark.parametrize("number", ["01", "02"])
def test_each_plant_is_judged_alone_and_recovery_shows_in_three_days(plants, number):
    watered, rewatered, always_dry, dried = (verdicts(plants[name + number]) for name in "ABCD")
    assert watered[-1].stress == "none"
    assert {rewatered[7].stress, always_dry[-1].stress, dried[-1].stress} <= {"moderate", "severe"}
    assert rewatered[10].stress == "none"


def test_missed_days_and_a_dead_camera_are_ordinary(plants):
    days = plants["D01"][::2]
    assert verdicts(days)[-1].stress in ("moderate", "severe")
    blind = verdicts([changed(day, photo=None, photo_mask=None) for day in days])[-1]
    assert blind.stress in ("moderate", "severe")
    assert blind.reason.endswith("no usable photo")


def test_a_dry_plant_is_still_seen_when_no_wet_soil_is(plants):
    days = [replace(day, frames=soil_hidden(day)) for day in plants["D01"]]
    assert verdicts(days)[-1].stress in ("moderate", "severe")


def test_an_ordinary_thermal_frame_does_not_rescue_another_crop(plants):
    first, second = plants["A01"][:2]
    purple = changed(first, photo=np.ascontiguousarray(first.frames.photo[..., [1, 0, 2]]))
    for verdict in verdicts([purple, changed(second, photo=None, photo_mask=None)]):
        assert verdict.stress == "unknown"
        assert "photo is unlike" in verdict.reason


def test_the_thermal_model_keeps_out_of_weather_that_it_never_saw(plants):
    day = plants["A01"][5]
    (verdict,) = verdicts([changed(day, thermal=Thermal(day.frames.thermal.values - 20))])
    assert "thermal frame is unlike" in verdict.reason
    assert "thermal model" not in verdict.reason


@pytest.mark.parametrize("name", ["banana", "pots-rgbt", "soybean-wilting", "masks/komatsuna"])
def test_real_photos_are_unknown(shared_data, name):
    found = [verdicts([each])[0].stress for each in looks(shared_data / name, most=10)]
    assert set(found) == {"unknown"}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DEMO_BUNDLE, tmp_path / "models")


def edit(folder, change):
    manifest = json.loads((folder / "bundle.json").read_bytes())
    change(manifest)
    (folder / "bundle.json").write_text(json.dumps(manifest))


def test_the_demo_is_small_and_says_where_it_came_from():
    assert sum(path.stat().st_size for path in DEMO_BUNDLE.iterdir()) < 1_000_000
    assert BUNDLE.manifest.provenance.simulated
    assert "/" not in (DEMO_BUNDLE / "bundle.json").read_text()


def test_the_id_follows_the_content_and_not_the_layout(copy):
    path = copy / "bundle.json"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_bundle(copy).id == BUNDLE.id
    edit(copy, lambda manifest: manifest["models"][0].update(weight=99))
    assert load_bundle(copy).id != BUNDLE.id


@pytest.mark.parametrize("name", ["bundle.json", "thermal_head.tflite"])
@pytest.mark.parametrize("kept", [None, 0, 500])
def test_a_missing_or_cut_file_is_refused_by_name(copy, name, kept):
    content = (copy / name).read_bytes()
    (copy / name).unlink()
    if kept is not None:
        (copy / name).write_bytes(content[:kept])
    with pytest.raises(InputError, match=name):
        load_bundle(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda m: m.update(format=2, models="a new layout"), r"bundle.json is too new"),
        (lambda m: m["models"][0].update(encoder="../rgb.tflite"), r"bundle.json is damaged"),
        (lambda m: m["familiar"]["rgb"]["centre"].pop(), r"bundle.json is damaged"),
        (lambda m: m["classes"].pop(), r"rgb_head.tflite cannot be run"),
        (lambda m: m["models"][1].update(days=5), r"thermal_head.tflite cannot be run"),
    ],
)
def test_an_unusable_manifest_is_refused(copy, change, message):
    edit(copy, change)
    with pytest.raises(InputError, match=message):
        load_bundle(copy).self_test()


def test_a_file_that_is_no_network_is_refused_though_its_checksum_fits(copy):
    (copy / "rgb.tflite").write_bytes(b"not a network")
    digest = hashlib.sha256(b"not a network").hexdigest()
    edit(copy, lambda manifest: manifest["sha256"].update({"rgb.tflite": digest}))
    with pytest.raises(InputError, match=r"rgb\.tflite"):
        load_bundle(copy).self_test()


def test_the_demo_keeps_its_released_id():
    """Stored features and ballots are keyed by it, so only new weights may change it."""
    assert BUNDLE.id == "1aed81e459855eb0"
