"""Runs the installed commands as a user would."""

import json
import subprocess
import sys
from pathlib import Path


def program(name):
    return str(Path(sys.executable).with_name(name))


def run(name, *arguments, code=0, **settings):
    done = subprocess.run(
        [program(name), *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=600,
        **settings,
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == code, done.stderr
    return done


def payloads(done, ending="/state"):
    lines = map(json.loads, done.stdout.splitlines())
    return [line["payload"] for line in lines if line["topic"].endswith(ending)]
