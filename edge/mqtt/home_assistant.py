"""Home Assistant discovery: a device for the rig, and one for each plant."""

import sqlite3
from collections.abc import Iterable
from typing import Any

import msgspec

from edge.config.mqtt import Mqtt
from edge.core.message import Message
from edge.core.verdict import LEVELS
from edge.mqtt.topics import Topics, escape
from edge.store import outbox

Entity = dict[str, Any]


def announce(
    db: sqlite3.Connection, rig: str, settings: Mqtt, plant_ids: Iterable[str], daemon: bool = False
) -> None:
    """Queue discovery, and clear what belongs to plants, or a rig name, no longer in use.

    Call it inside a transaction. Only a daemon's entities follow `status`: a folder run is never
    online, and its results must show all the same.
    """
    plants = dict.fromkeys(plant_ids)
    configs = discovery(rig, settings, plants, daemon) if settings.home_assistant else []
    current, root = {message.topic for message in configs}, Topics(rig).root
    for topic, plant in outbox.retained_topics(db).items():
        if not (topic in current or (topic.startswith(root) and (not plant or plant in plants))):
            outbox.withdraw(db, topic)
    outbox.put(db, configs)


def discovery(rig: str, settings: Mqtt, plant_ids: Iterable[str], daemon: bool) -> list[Message]:
    topics = Topics(rig)
    # Not expire_after: with it, any change to a config blanks the entity until the next morning.
    follows_status = {"availability_topic": topics.status} if daemon else {}

    def config(names: tuple[str, ...], device: Entity, entities: dict[str, Entity]) -> Message:
        device_id = _device_id(*names)
        payload = {
            "device": {"identifiers": [device_id], "name": " ".join(names), **device},
            "origin": {"name": "edge-capture"},
            "qos": 1,
            "components": {
                key: {"unique_id": f"{device_id}-{key}", **entity} if "name" in entity else entity
                for key, entity in entities.items()
            },
        }
        topic = f"{settings.discovery_prefix}/device/{device_id}/config"
        return Message(topic, msgspec.json.encode(payload), newest_only=True)

    rig_entities = _rig_entities(topics, settings.commands)
    rig_entities["thirsty"] |= follows_status
    messages = [config((rig,), {"model": "Camera rig"}, rig_entities)]
    for plant in plant_ids:
        entities = {key: e | follows_status for key, e in _plant_entities(topics, plant).items()}
        device = {"model": "Plant", "via_device": _device_id(rig)}
        messages.append(config((rig, plant), device, entities))
    return messages


def _device_id(*names: str) -> str:
    return "-".join(["edge", *(escape(name, r"[^A-Za-z0-9]", "_") for name in names)])


def _reading(platform: str, name: str, topic: str, value: str, **more: Any) -> Entity:
    template = "{{ " + value + " }}"
    return {
        "platform": platform,
        "name": name,
        "state_topic": topic,
        "value_template": template,
        **more,
    }


def _picture(name: str, topic: str, kind: str) -> Entity:
    return {"platform": "image", "name": name, "image_topic": topic, "content_type": kind}


def _plant_entities(topics: Topics, plant: str) -> dict[str, Entity]:
    topic = topics.state_topic(plant)

    # A template that gives None makes the entity unknown.
    return {
        "stress": _reading(
            "sensor",
            "Stress",
            topic,
            "None if value_json.stress == 'unknown' else value_json.stress",
            device_class="enum",
            options=LEVELS,
            icon="mdi:sprout",
            json_attributes_topic=topic,
        ),
        "problem": _reading(
            "binary_sensor",
            "Needs water",
            topic,
            # A state that the broker has retained from an earlier release has only `stressed`.
            "{true: 'ON', false: 'OFF'}.get(value_json.get('needs_water', value_json.stressed))",
            device_class="problem",
        ),
        "temperature": _reading(
            "sensor",
            "Canopy temperature",
            topic,
            "value_json.canopy_c",
            device_class="temperature",
            unit_of_measurement="°C",
            state_class="measurement",
        ),
        "cover": _reading(
            "sensor",
            "Cover",
            topic,
            "None if value_json.cover is none else (100 * value_json.cover) | round(2)",
            unit_of_measurement="%",
            state_class="measurement",
            icon="mdi:leaf",
        ),
        "picture": _picture("Picture", topics.image_topic(plant), "image/jpeg"),
    }


def _rig_entities(topics: Topics, commands: bool) -> dict[str, Entity]:
    summary, health = topics.summary_topic, topics.health_topic
    button = {
        "name": "Capture now",
        "command_topic": topics.command,
        "payload_press": '{"command": "capture"}',
        "availability_topic": topics.status,
    }
    return {
        "online": _reading(
            "binary_sensor",
            "Online",
            topics.status,
            "'ON' if value == 'online' else 'OFF'",
            device_class="connectivity",
        ),
        "thirsty": _reading(
            "sensor",
            "Thirsty plants",
            summary,
            "None if value_json.counts.get('unknown') == value_json.plants "
            "else value_json.needs_water | count",
            state_class="measurement",
            icon="mdi:watering-can",
            json_attributes_topic=summary,
        ),
        "last_round": _reading(
            "sensor", "Last round", summary, "value_json.date", device_class="date"
        ),
        "problem": _reading(
            "binary_sensor",
            "Fault",
            health,
            "'ON' if value_json.problems else 'OFF'",
            device_class="problem",
            json_attributes_topic=health,
            availability_topic=topics.status,
        ),
        "map": _picture("Bench map", topics.bench_image_topic, "image/png"),
        # A component with nothing but its platform is how Home Assistant is told to remove it.
        "capture": {"platform": "button", **(button if commands else {})},
    }
