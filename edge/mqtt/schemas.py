"""JSON Schemas of the payloads. To write them: python -m edge.mqtt.schemas docs/schemas"""

import json
import sys
from pathlib import Path

import msgspec

from edge.core.payloads import Alert, Health, State, Summary
from edge.mqtt.commands import Answer, Command


def schemas() -> dict[str, str]:
    """Each file's name and text."""
    files = {}
    for kind in (State, Alert, Summary, Health, Command, Answer):
        schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
        if kind is not Command:  # the rig sends every key
            schema["required"] = list(schema["properties"])
        schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
        files[f"{kind.__name__.lower()}.json"] = json.dumps(schema, indent=2, sort_keys=True) + "\n"
    return files


if __name__ == "__main__":
    for name, text in schemas().items():
        Path(sys.argv[1], name).write_text(text)
