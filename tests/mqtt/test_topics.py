import json
import re
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.mqtt import Mqtt
from edge.core.errors import NotDeliveredError
from edge.mqtt.home_assistant import discovery
from edge.mqtt.topics import level
from tests.mqtt.samples import RIG, TOPICS, Rig, day, state

AWKWARD = ["a/b", "a+b", "#", "a b", "a%20b", "a_20b", "$SYS", "\x00\n\uffff", "עגבנייה", "{{ 1 }}"]


@given(st.text(min_size=1))
def test_any_name_is_one_level_that_decodes_back(name):
    assert not set(level(name)) & set("/+#\0")
    assert unquote(level(name)) == name


@given(st.lists(st.tuples(*[st.text("ab-_.2Dé", min_size=1, max_size=3)] * 2), unique=True))
def test_discovery_ids_are_valid_and_distinct_across_rigs(pairs):
    topics = {discovery(rig, Mqtt(host="b"), [plant], False)[1].topic for rig, plant in pairs}
    assert len(topics) == len(pairs)
    assert all(re.fullmatch(r"homeassistant/device/[\w-]+/config", t, re.ASCII) for t in topics)


def test_the_broker_takes_awkward_names(rig, broker):
    rig.put(*(state(name, 1) for name in AWKWARD))
    rig.announce(broker.settings(), AWKWARD)
    rig.deliver(broker.settings())
    states = broker.retained(f"{TOPICS.root}plant/+/state").values()
    assert sorted(json.loads(payload)["plant"] for payload in states) == sorted(AWKWARD)
    assert len(broker.retained("homeassistant/device/+/config")) == len(AWKWARD) + 1


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_removed_plant_leaves_no_ghost(rig, broker, protocol):
    settings = broker.settings(protocol=protocol)
    for plant in ("kept", "gone"):
        rig.put(state(plant, 1), TOPICS.image(plant, day(1), b"jpeg"))
    rig.announce(settings, ["kept", "gone"])
    rig.deliver(settings)
    before = set(broker.retained())

    rig.put(state("gone", 2))
    rig.announce(settings, ["kept"])
    rig.deliver(settings)
    assert len(before - set(broker.retained())) == 3
    assert set(broker.retained()) == {topic for topic in before if "gone" not in topic}
    rig.announce(settings, ["kept"])
    assert rig.waiting() == 0


def test_a_renamed_rig_leaves_only_its_status(rig, broker, tmp_path):
    rig.put(state("A", 1))
    rig.announce(broker.settings(), ["A"])
    rig.deliver(broker.settings())
    renamed = Rig(tmp_path, "north")
    renamed.announce(broker.settings(), ["A"])
    renamed.deliver(broker.settings())
    assert [topic for topic in broker.retained() if "north" not in topic] == [TOPICS.status]


def test_turning_refused_discovery_off_cures_the_failure(rig, stopped_broker):
    broker = stopped_broker.start(acl="topic readwrite greenhouse/#\n")
    rig.announce(broker.settings(), ["A"])
    with pytest.raises(NotDeliveredError, match="home_assistant: false"):
        rig.deliver(broker.settings())
    rig.announce(broker.settings(home_assistant=False), ["A"])
    assert rig.waiting() == 0


@pytest.mark.parametrize("daemon", [True, False])
def test_only_a_daemons_plants_follow_the_status(daemon):
    _, plant = discovery(RIG, Mqtt(host="b"), ["A"], daemon)
    assert (TOPICS.status.encode() in plant.payload) == daemon
