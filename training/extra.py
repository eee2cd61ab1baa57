"""Training needs packages that a Pi never installs."""

import importlib
import os
from importlib.util import find_spec

from edge.core.errors import InputError

_PACKAGES = ("tensorflow", "keras", "sklearn", "matplotlib")


def need_train_extra() -> None:
    """Call before anything imports TensorFlow, which this also quietens."""
    if not all(map(find_spec, _PACKAGES)):
        raise InputError(
            "training needs the train extra. On a computer, not the Pi, run this in the project's "
            "folder: pip install '.[train]' (the package is edge-capture[train])"
        )
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def load_tensorflow() -> None:
    """Its first lines on standard error ignore every log level."""
    from edge.vision.interpreter import suppress_stderr

    with suppress_stderr():
        importlib.import_module("tensorflow")
