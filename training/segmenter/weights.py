"""The network's float weights, kept so that training can go on from them."""

import zipfile
from pathlib import Path

import keras
import numpy as np

from edge.core.errors import InputError
from edge.recordings.files import replacing

SHIPPED_WEIGHTS = Path(__file__).with_name("weights.npz")
_VERSION = 1


def save(model: keras.Model, path: Path) -> None:
    halves = [weight.astype(np.float16) for weight in model.get_weights()]
    with replacing(path) as file:
        np.savez_compressed(file, *halves, version=_VERSION)


def load(model: keras.Model, path: Path) -> None:
    try:
        with path.open("rb") as raw, np.lib.npyio.NpzFile(raw) as file:
            if file["version"] != _VERSION:
                raise InputError(f"{path} comes from another version of `edge-train segmenter`")
            model.set_weights([file[f"arr_{index}"] for index in range(len(model.weights))])
    except (KeyError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a .npz file from `edge-train segmenter`") from error
