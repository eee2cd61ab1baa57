"""Records the real signatures of what the fake picamera2 offers. To check a newer release:

pip download --no-deps picamera2
python -m tests.hardware.picamera2_signatures picamera2-*.whl
pytest tests/hardware/cameras/test_picamera_fake.py
"""

import ast
import json
import sys
import zipfile
from pathlib import Path

RECORD = Path(__file__).with_suffix(".json")
FAKE = Path(__file__).parent / "emulators" / "pi" / "picamera2.py"
SOURCES = {"Picamera2": "picamera2/picamera2.py", "CompletedRequest": "picamera2/request.py"}


def signatures(source, class_name):
    """Each public method's parameters as `name` or `name=default`, or "property"."""
    body = next(n for n in ast.parse(source).body if getattr(n, "name", "") == class_name).body
    found = {}
    for method in (node for node in body if isinstance(node, ast.FunctionDef)):
        if method.name.startswith("_") and (class_name, method.name) != ("Picamera2", "__init__"):
            continue
        names = [arg.arg for arg in method.args.args if arg.arg not in ("self", "cls")]
        defaults = [f"={ast.unparse(default)}" for default in method.args.defaults]
        defaults = [""] * (len(names) - len(defaults)) + defaults
        found[method.name] = [name + text for name, text in zip(names, defaults, strict=True)]
        if "property" in map(ast.unparse, method.decorator_list):
            found[method.name] = ["property"]
    return found


if __name__ == "__main__":
    record = {"release": Path(sys.argv[1]).name.split("-")[1]}
    with zipfile.ZipFile(sys.argv[1]) as wheel:
        for name, file in SOURCES.items():
            real = signatures(wheel.read(file), name)
            record[name] = {key: real.get(key) for key in signatures(FAKE.read_text(), name)}
    RECORD.write_text(json.dumps(record, indent=1) + "\n")
