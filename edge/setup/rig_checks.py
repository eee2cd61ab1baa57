"""Checks of the config, the models, the broker and the clock."""

import contextlib
from collections import Counter
from collections.abc import Iterator

from edge.config.rig import Config
from edge.core.errors import EdgeError
from edge.core.words import counted
from edge.daemon.clock import Clock, kernel_synchronised
from edge.hardware.layout import check_devices
from edge.mqtt import one_shot
from edge.pipeline.models_folder import rig_bundle
from edge.setup.findings import Finding
from edge.store import history
from edge.store.state_folder import StateFolder

ADVISED_REFERENCES = 3


def check_plants(config: Config) -> Finding:
    try:
        check_devices(config)
    except EdgeError as error:
        return _fault("plants", error)
    views = len(config.views())
    return Finding("plants", "ok", f"{len(config.plants)} in {counted(views, 'view')}")


def check_methods(config: Config) -> Iterator[Finding]:
    """Whether anything can give a verdict: models, reference plants or reference surfaces."""
    bundle = None
    try:
        if bundle := rig_bundle(config):
            bundle.self_test()
    except EdgeError as error:
        yield _fault("models", error)
    else:
        if config.models == "demo":
            text = "the demo's models know only simulated plants"
            yield Finding("models", "warning", text, "on a real rig, remove `models: demo`")
        elif bundle:
            yield Finding("models", "ok", f"bundle {bundle.id} runs")
        elif config.models:
            text = f"there are none in {config.models}"
            yield Finding(
                "models", "warning", text, "correct `models`, or: edge-rig models install"
            )
        else:
            yield Finding("models", "ok", "none installed, so the references decide")
    if config.plants:
        yield _check_references(config, needed=bundle is None)


def _check_references(config: Config, needed: bool) -> Finding:
    counts = Counter(plant.group for plant in config.plants if plant.reference)
    group = min((plant.group for plant in config.plants), key=counts.__getitem__)
    text = f"{counts[group] or 'no'} reference plant{'s' * (counts[group] != 1)}"
    text += f" in the group {group}" if group else ""
    if config.surfaces.wet and config.surfaces.dry:
        return Finding("references", "ok", f"wet and dry surfaces, and {text}")
    if counts[group] >= ADVISED_REFERENCES or not needed:
        return Finding("references", "ok", text)
    remedy = f"keep {ADVISED_REFERENCES} or more well watered, and mark them `reference: true`"
    if counts[group]:
        return Finding("references", "warning", f"only {text}", remedy)
    return Finding("references", "fault", f"{text}, so verdicts will be unknown", remedy)


def check_broker(config: Config) -> Finding:
    if config.mqtt is None:
        remedy = "to get alerts, add `mqtt: {host: ...}`"
        return Finding("broker", "warning", "none is named, so nothing is sent", remedy)
    try:
        return Finding("broker", "ok", one_shot.check_broker(config.rig, config.mqtt))
    except EdgeError as error:
        return _fault("broker", error)


def check_clock(config: Config) -> Finding:
    now, state = Clock(config).zoned(), StateFolder(config)
    text = f"{now:%Y-%m-%d %H:%M %Z}"
    if state.database.exists():
        with contextlib.closing(state.connect()) as db:
            last = history.last_judged_day(db)
        if last and now.date() < last:
            text += f", but the history runs to {last}"
            return Finding("clock", "fault", text, "connect the network, or set the date")
    if kernel_synchronised():
        return Finding("clock", "ok", f"{text}, set by the network")
    if config.schedule.trust_clock:
        return Finding("clock", "ok", f"{text}, trusted as the config says")
    remedy = "sudo timedatectl set-ntp true; or fit a clock battery and set schedule.trust_clock"
    return Finding("clock", "warning", f"{text}, not set by the network", remedy)


def _fault(check: str, error: EdgeError) -> Finding:
    return Finding(check, "fault", str(error))  # these messages already say what to do
