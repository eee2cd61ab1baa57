import sqlite3
from datetime import timedelta
from unittest import mock

import pytest
from msgspec.structs import replace

from edge.config.mqtt import Mqtt
from edge.config.rig import Config
from edge.core.errors import InputError
from edge.core.frames import PlantFrames
from edge.core.observation import Observation
from edge.pipeline.pipeline import Pipeline
from edge.pipeline.reset import reset_plants
from edge.simulator.bench import Bench
from edge.simulator.design import Design
from edge.simulator.observations import observations
from edge.store import evidence, history, outbox, verdicts
from edge.store.database import connect
from edge.vision.observe import PlantLook

DAYS = 9
BENCH = Bench(Design(plants=16, days=DAYS, seed=4))
MORNINGS = [observations(BENCH, day) for day in range(DAYS)]
REFERENCES = {"A01", "A02", "A03", "A04"}


def new_pipeline():
    config = Config(rig="r", mqtt=Mqtt(host="localhost"))
    return Pipeline(config, connect(None), references=REFERENCES)


def feed(pipeline, *seen):
    for one in seen:
        pipeline.record(one.plant, [PlantLook(one, PlantFrames())])
    pipeline.judge_all()
    return pipeline


def after(mornings):
    pipeline = new_pipeline()
    for morning in mornings:
        feed(pipeline, *morning.values())
    return pipeline


def all_states(pipeline):
    return [history.states_on(pipeline.db, day) for day in history.judged_days(pipeline.db)]


def latest(pipeline, plant):
    return next(state for state in history.latest_states(pipeline.db) if state.plant == plant)


def test_days_that_arrive_late_give_the_same_history():
    shuffled = [MORNINGS[day] for day in (3, 8, 0, 5, 1, 7, 2, 6, 4)]
    in_order = after(MORNINGS)
    assert all_states(after(shuffled)) == all_states(in_order)
    assert (latest(in_order, "D01").stressed, latest(in_order, "A01").stressed) == (True, False)


def test_a_repeat_changes_and_queues_nothing():
    pipeline = after(MORNINGS)
    before = all_states(pipeline), outbox.waiting(pipeline.db)
    feed(pipeline, *(seen for morning in MORNINGS for seen in morning.values()))
    assert (all_states(pipeline), outbox.waiting(pipeline.db)) == before


def test_the_morning_stands_against_an_afternoon_or_a_worse_frame():
    pipeline, seen = after(MORNINGS), MORNINGS[-1]["A01"]
    before = latest(pipeline, "A01")
    afternoon = replace(seen, taken=seen.taken.replace(hour=15), canopy_c=45.0)
    dark = Observation(plant="A01", taken=seen.taken + timedelta(seconds=1), photo_problem="dark")
    assert latest(feed(pipeline, afternoon, dark), "A01") == before


def test_a_plant_that_was_not_seen_is_unknown_and_its_thirst_is_remembered():
    last = {name: seen for name, seen in MORNINGS[-1].items() if name not in ("A01", "D01")}
    pipeline = after([*MORNINGS[:-1], last])
    assert latest(pipeline, "A01").stressed is None
    assert "nothing was measured" in latest(pipeline, "A01").reason
    assert "needed water when last judged" in latest(pipeline, "D01").reason


@pytest.mark.parametrize(
    ("digest", "has_cover"), [("photo_digest", False), ("thermal_digest", True)]
)
def test_a_frozen_frame_gives_no_evidence(digest, has_cover):
    first, second = (replace(morning["A01"], **{digest: "same"}) for morning in MORNINGS[:2])
    pipeline = feed(new_pipeline(), first, second)
    assert history.observations_on(pipeline.db, first.day)["A01"] == first
    kept = history.observations_on(pipeline.db, second.day)["A01"]
    assert (kept.has_thermal, kept.has_photo) == (False, has_cover)
    assert "frozen" in kept.problems[0]


def test_a_look_is_encoded_once_after_the_check_for_repeats_and_outside_a_transaction():
    pipeline, encoded = new_pipeline(), []
    pipeline.bundle = mock.Mock(id="bundle")

    def encode(seen, _):
        encoded.append((seen.has_thermal, pipeline.db.in_transaction))
        return b"features"

    pipeline.bundle.encode = encode
    for morning in MORNINGS[:2]:
        frozen = replace(morning["A01"], thermal_digest="same")
        pipeline.record("A01", [PlantLook(frozen, PlantFrames())])
    assert encoded == [(True, False), (False, False)]


def test_a_result_is_not_stored_without_its_messages():
    pipeline = new_pipeline()
    pipeline.db.execute(
        "CREATE TRIGGER full BEFORE INSERT ON outbox BEGIN SELECT raise(ABORT, 'full'); END"
    )
    with pytest.raises(sqlite3.Error):
        feed(pipeline, *MORNINGS[0].values())
    assert all_states(pipeline) == []
    pipeline.db.execute("DROP TRIGGER full")
    pipeline.judge_all()
    assert len(all_states(pipeline)[0]) == 16
    assert outbox.waiting(pipeline.db) == 17


def test_a_reset_plant_starts_afresh_and_keeps_its_past():
    pipeline = after(MORNINGS[:-1])
    reset_plants(pipeline.db, pipeline.config, ["D01"])
    assert latest(pipeline, "D01").stress == "unknown"
    feed(pipeline, *MORNINGS[-1].values())
    assert latest(pipeline, "D01").days <= 1 < latest(pipeline, "D02").days
    assert len(list(history.plant_days(pipeline.db, "D01"))) == DAYS
    with pytest.raises(InputError, match="no plant 'Z9'"):
        reset_plants(pipeline.db, pipeline.config, ["Z9"])


def test_a_reset_plant_still_counts_when_its_day_is_judged_again():
    pipeline, seen = after(MORNINGS), MORNINGS[-1]["A01"]
    reset_plants(pipeline.db, pipeline.config, ["D01"])
    summary = history.summary_on(feed(pipeline, seen).db, seen.day)
    assert (summary.plants, "D01" in summary.needs_water) == (16, False)


def test_days_from_another_bundle_are_passed_over():
    db, seen = connect(None), [morning["A01"] for morning in MORNINGS[:3]]
    for one, bundle in zip(seen, ("new", "old", "new"), strict=True):
        evidence.keep(db, evidence.Evidence(one, (bundle, b"features")), merit=0)
    days = [one.day for one in seen]
    assert list(evidence.encoded_days(db, "A01", "new", days)) == days[::2]


def test_days_that_were_set_aside_alert_again_when_they_really_come():
    pipeline = after(MORNINGS)
    query = "SELECT count(*) FROM outbox WHERE topic LIKE '%/alert'"
    [(raised,)] = pipeline.db.execute(query)
    verdicts.forget_after(pipeline.db, MORNINGS[0]["A01"].day - timedelta(1))
    feed(pipeline, *(seen for morning in MORNINGS for seen in morning.values()))
    assert pipeline.db.execute(query).fetchone()[0] == 2 * raised > 0


def test_a_database_from_a_newer_release_is_refused_untouched(tmp_path):
    path = tmp_path / "state.sqlite"
    db = connect(path)
    db.execute("PRAGMA user_version = 99")
    db.close()
    with pytest.raises(InputError, match="newer edge-capture"):
        connect(path)
