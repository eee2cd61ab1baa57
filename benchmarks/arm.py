"""Compares the demo's verdicts with those on an emulated ARM, with a Bookworm Pi's wheels.

python -m benchmarks.arm

Needs Debian 12 with qemu-user-static, but not root. It takes over ten minutes, and shows
nothing about speed on a Pi.
"""

import argparse
import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).resolve().parents[1]
PI = {"sys_platform": "linux", "platform_machine": "aarch64", "python_version": "3.11"}
PI_NUMPY = "numpy==1.24.2"  # the installer keeps apt's
PLATFORMS = ["manylinux2014_aarch64", *(f"manylinux_2_{glibc}_aarch64" for glibc in range(17, 37))]
NEAR_TIE = 0.05  # of all the votes
PIP = [sys.executable, "-m", "pip", "--quiet"]
DEMO = ["-c", "from edge.cli.capture import main; main()", "--dry-run", "--demo", "--json"]
VERSIONS = (
    "import cv2, numpy, platform, edge.vision.interpreter as i; print(platform.machine(), 'numpy', "
    "numpy.__version__, 'OpenCV', cv2.__version__, i.Interpreter.__module__.split('.')[0])"
)


def unpack_python(folder):
    """Debian's arm64 Python, through an apt state of its own so the system's is left alone."""
    apt = folder / "apt"
    for name in ("lists/partial", "archives/partial"):
        (apt / name).mkdir(parents=True, exist_ok=True)
    (apt / "status").touch()
    options = {
        "APT::Architecture": "arm64",
        "APT::Architectures::": "arm64",
        "Dir::State": apt,
        "Dir::State::status": apt / "status",
        "Dir::Cache": apt,
        "Debug::NoLocking": 1,
    }
    apt_get = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in options.items())]
    subprocess.run([*apt_get, "update"], check=True)
    download = ["install", "--download-only", "--no-install-recommends", "python3.11", "libstdc++6"]
    subprocess.run([*apt_get, *download], check=True)
    for package in apt.glob("archives/*.deb"):
        subprocess.run(["dpkg-deb", "--extract", package, folder / "root"], check=True)


def install_wheels(folder):
    # pip would judge the markers by this machine.
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    needs = [
        need for need in map(Requirement, declared) if not need.marker or need.marker.evaluate(PI)
    ]
    # flyr is pure Python, but is published only as source.
    subprocess.run(
        [*PIP, "wheel", "--no-deps", "--wheel-dir", folder / "built", "flyr"], check=True
    )
    pip = [*PIP, "install", "--only-binary=:all:", "--no-warn-conflicts", "-f", folder / "built"]
    pip += ["--target", folder / "wheels", "--python-version", PI["python_version"]]
    pip += [f"--platform={name}" for name in PLATFORMS]
    subprocess.run([*pip, PI_NUMPY, *(f"{n.name}{n.specifier}" for n in needs)], check=True)


def run_demo(python, environment):
    def run(*arguments):
        command = [*python, "-P", *arguments]
        return subprocess.check_output(command, env=os.environ | environment, text=True)

    print(run("-c", VERSIONS), end="", flush=True)
    messages = map(json.loads, run(*DEMO).splitlines())
    states = [message["payload"] for message in messages if message["topic"].endswith("/state")]
    return {(state["plant"], state["date"]): state for state in states}


def verdict(state):
    return state and (state["stress"], state["label"], state["method"])


def near_tie(one, other):
    """The two runtimes round int8 sums differently, which can tip a vote that is almost level."""
    if not (one and other and one["votes"] and other["votes"]):
        return False
    return all(
        abs(votes[one["label"]] - votes[other["label"]]) < NEAR_TIE * sum(votes.values())
        for votes in (one["votes"], other["votes"])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/arm")
    folder = parser.parse_args().folder.resolve()
    if not (folder / "wheels").exists():
        unpack_python(folder)
        install_wheels(folder)
    # Both runs use the built package, as a Pi would.
    pip = [*PIP, "install", "--upgrade", "--no-deps"]
    subprocess.run([*pip, "--target", folder / "project", ROOT], check=True)

    native = run_demo([sys.executable], {"PYTHONPATH": f"{folder}/project"})
    # A Pi 4's core: qemu's default has instructions that XNNPACK would use and that Pi lacks.
    qemu = ["qemu-aarch64-static", "-cpu", "cortex-a72", "-L", folder / "root"]
    emulated = run_demo(
        [*qemu, folder / "root/usr/bin/python3.11", "-S"],
        {"PYTHONHOME": str(folder / "root/usr"), "PYTHONPATH": f"{folder}/wheels:{folder}/project"},
    )

    keys = sorted(native.keys() | emulated.keys())
    different = [key for key in keys if verdict(native.get(key)) != verdict(emulated.get(key))]
    for key in different:
        print(f"native: {native.get(key)}\nARM:    {emulated.get(key)}")
    by_models = sum(state["method"] == "models" for state in emulated.values())
    print(
        f"{len(keys) - len(different)} of {len(keys)} verdicts agree; {by_models} are the models'"
    )
    for measure in ("confidence", "canopy_c", "cover"):
        pairs = [(native[key][measure], emulated[key][measure]) for key in native.keys() & emulated]
        gap = max((abs(a - b) for a, b in pairs if None not in (a, b)), default=0)
        print(f"largest difference in {measure}: {gap:.4f}")
    clear = [key for key in different if not near_tie(native.get(key), emulated.get(key))]
    print(f"{len(different) - len(clear)} of the {len(different)} differences are near ties")
    sys.exit(bool(clear) or not by_models)


if __name__ == "__main__":
    main()
