"""Checks of the devices, and of what the cameras can see."""

from collections.abc import Iterator
from typing import Any

from edge.config.rig import Config
from edge.config.scene import Plant
from edge.core.errors import EdgeError
from edge.hardware.device import DeviceError
from edge.hardware.devices import NAMES, Devices
from edge.setup.findings import Finding
from edge.setup.snapshot import UNNAMED, Look, exclusive_devices, look
from edge.store.state_folder import with_stored_alignment


def check_hardware(config: Config, move_to: Plant | None) -> Iterator[Finding]:
    if not (config.camera or config.thermal):
        return
    try:
        with exclusive_devices(config) as devices:
            if config.gantry and not move_to:
                yield _check_gantry(devices)
            seen = look(with_stored_alignment(config), devices, move_to)
    except EdgeError as error:
        yield Finding("devices", "fault", f"not checked: {error}")
        return
    faults, remedies = seen.exposure.faults, seen.exposure.remedies
    if "gantry" in faults:
        yield Finding("gantry", "fault", faults["gantry"], remedies["gantry"])
        return
    if config.gantry and move_to:
        yield Finding("gantry", "ok", f"homed, and reached {move_to.id}")
    for role in ("camera", "thermal", "air"):
        if role in faults:
            yield Finding(role, "fault", faults[role], remedies[role])
        elif settings := getattr(config, role):
            yield Finding(role, "ok", f"{settings.type}: {_reading(role, seen)}")
    yield from _check_mix(config)
    if seen.capture.photo or seen.capture.thermal:
        yield from _check_view(config, seen)


def _check_gantry(devices: Devices) -> Finding:
    try:
        devices.check_gantry()
    except DeviceError as fault:
        return Finding("gantry", "fault", f"{NAMES['gantry']} {fault.problem}", fault.remedy)
    return Finding("gantry", "ok", "answers, with every station in reach; not moved (--move-to)")


def _reading(role: str, seen: Look) -> str:
    capture = seen.capture
    recorded: dict[str, Any] = seen.exposure.settings.get(role, {})
    parts = [f"{key} {value}" for key, value in recorded.items() if key != "simulated"]
    if role == "camera" and capture.photo:
        parts.insert(0, "{}x{}".format(*capture.photo.full_size))
    elif role == "thermal" and capture.thermal:
        values, unit = capture.thermal.values, "°C" if capture.thermal.celsius else "counts"
        span = f"{values.min():.1f} to {values.max():.1f} {unit}"
        parts.insert(0, f"{values.shape[1]}x{values.shape[0]}, {span}")
    elif capture.air:
        parts.insert(0, f"{capture.air.celsius:.1f} °C, {capture.air.humidity_percent:.0f} %")
    return ", ".join(parts)


def _check_mix(config: Config) -> Iterator[Finding]:
    kinds = {role: block.type for role in NAMES if (block := getattr(config, role))}
    simulated = [role for role, kind in kinds.items() if kind == "simulated"]
    if 0 < len(simulated) < len(kinds):
        text = f"`{simulated[0]}` is simulated beside real devices, so verdicts mean nothing"
        yield Finding("devices", "warning", text, "name the real device, or remove that key")


def _check_view(config: Config, seen: Look) -> Iterator[Finding]:
    thermal, surfaces = seen.capture.thermal, config.surfaces
    if thermal and not thermal.celsius and not (surfaces.wet and surfaces.dry):
        remedy = "put a wet and a dry surface in its view, and name them under `surfaces`"
        yield Finding("view", "fault", "the thermal camera gives counts, not degrees", remedy)
    elif seen.plants != [UNNAMED]:
        observations = [one.observation for one in seen.seen.looks]
        if troubled := [one for one in observations if one.problems]:
            first = f"{troubled[0].plant}: {troubled[0].problems[0]}"
            text = f"{len(troubled)} of {len(observations)} plants are not fully measured ({first})"
            yield Finding("view", "warning", text, "look at edge-rig preview, in daylight")
        else:
            yield Finding("view", "ok", f"all {len(observations)} in view are measured")
