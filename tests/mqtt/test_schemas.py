import json
import re
from pathlib import Path

import jsonschema
import pytest

from edge.config.mqtt import Mqtt
from edge.mqtt.schemas import schemas
from tests.mqtt.samples import alert, health, state, summary

DOCS = Path(__file__).resolve().parents[2] / "docs"


def committed(name):
    return json.loads((DOCS / "schemas" / f"{name}.json").read_text())


def unordered(schema):
    """msgspec's versions differ in how they order a union."""
    if isinstance(schema, dict):
        return {key: unordered(value) for key, value in sorted(schema.items())}
    return sorted(map(unordered, schema), key=repr) if isinstance(schema, list) else schema


def test_the_committed_schemas_are_current():
    found = {path.name: unordered(committed(path.stem)) for path in (DOCS / "schemas").iterdir()}
    made = {name: unordered(json.loads(text)) for name, text in schemas().items()}
    assert found == made, "run: python -m edge.mqtt.schemas docs/schemas"


@pytest.mark.parametrize(
    "message", [state("A", 1), state("A", 1, "unknown"), alert("a"), summary(1), health("disk")]
)
def test_real_payloads_fit_and_need_every_key(message):
    schema, payload = committed(message.topic.rsplit("/", 1)[1]), json.loads(message.payload)
    jsonschema.validate(payload, schema)
    payload.popitem()
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(payload, schema)


def test_the_page_names_every_setting_and_key_and_its_examples_fit():
    page = (DOCS / "mqtt.md").read_text()
    keys = [
        key
        for name in ("state", "alert", "summary", "health")
        for key in committed(name)["properties"]
    ]
    assert [key for key in (*Mqtt.__struct_fields__, *keys) if f"`{key}`" not in page] == []
    examples = re.findall(r"```json (\w+)\n(.*?)```", page, re.DOTALL)
    assert examples
    for name, text in examples:
        jsonschema.validate(json.loads(text), committed(name))
