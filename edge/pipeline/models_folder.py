"""Finds the rig's bundle, and swaps it for another."""

import os
import tempfile
from pathlib import Path

from edge.config.rig import Config
from edge.core.errors import InputError
from edge.store.state_folder import StateFolder
from edge.stress.models.bundle import Bundle
from edge.stress.models.bundle_files import DEMO_BUNDLE, load_bundle
from edge.stress.models.manifest import MANIFEST_NAME


def rig_bundle(config: Config) -> Bundle | None:
    """None until one is installed: a config may name the folder before the trial is over."""
    folder = DEMO_BUNDLE if config.models == "demo" else StateFolder(config).models
    return load_bundle(folder) if folder.exists() and any(folder.iterdir()) else None


def install_bundle(config: Config, source: Path) -> tuple[Path, Path | None]:
    """Returns where it now is, and where the old one went. A bad bundle changes nothing."""
    if config.models == "demo":
        raise InputError("the config says 'models: demo': remove that line first")
    bundle = load_bundle(source)
    bundle.self_test()
    target = StateFolder(config).models.resolve()
    if target.exists() and any(target.iterdir()) and not (target / MANIFEST_NAME).exists():
        raise InputError(f"{target} holds something other than a bundle: set 'models' elsewhere")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        staged = Path(scratch) / "bundle"
        staged.mkdir()
        for name in (MANIFEST_NAME, *bundle.files):
            (staged / name).write_bytes((source / name).read_bytes())
        os.sync()
        previous = _move_aside(target) if (target / MANIFEST_NAME).exists() else None
        staged.rename(target)
    return target, previous


def _move_aside(folder: Path) -> Path:
    number = 1
    while (aside := folder.with_name(f"{folder.name}.old-{number}")).exists():
        number += 1
    return folder.rename(aside)
