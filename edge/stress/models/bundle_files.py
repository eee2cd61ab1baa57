"""Reads a bundle from its folder, and refuses one that is damaged or too new."""

import hashlib
from pathlib import Path

import msgspec

from edge.core.errors import InputError
from edge.stress.models.bundle import Bundle
from edge.stress.models.manifest import FORMAT, MANIFEST_NAME, Manifest

DEMO_BUNDLE = Path(__file__).resolve().parents[2] / "assets" / "demo"


def bundle_folder(name: str) -> Path:
    return DEMO_BUNDLE if name == "demo" else Path(name)


def load_bundle(folder: Path) -> Bundle:
    manifest = _read_manifest(folder / MANIFEST_NAME)
    files = {}
    for name in (name for model in manifest.models for name in model.files):
        path = folder / name
        if not path.is_file():
            raise InputError(f"{path} is missing: copy the whole bundle again")
        files[name] = path.read_bytes()
        if hashlib.sha256(files[name]).hexdigest() != manifest.sha256.get(name):
            raise InputError(f"{path} is damaged (its checksum is wrong): copy the bundle again")
    return Bundle(manifest, files)


class _Versioned(msgspec.Struct):
    format: int


def _read_manifest(path: Path) -> Manifest:
    if not path.is_file():
        raise InputError(
            f"{path.parent} is not a bundle, as it holds no {MANIFEST_NAME}: "
            "name the folder that edge-train fit wrote"
        )
    try:
        text = path.read_text(encoding="utf-8-sig")
        found = msgspec.json.decode(text, type=_Versioned).format
        if found > FORMAT:
            raise InputError(
                f"{path} is too new: it has format {found} and this edge-capture reads up to "
                f"{FORMAT}. Upgrade edge-capture"
            )
        return msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is damaged ({error}): copy the bundle again") from error
