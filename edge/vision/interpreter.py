"""Runs a TFLite file, on whichever name the runtime has here."""

import contextlib
import os
import threading
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edge.core.frames import Floats

if find_spec("ai_edge_litert"):
    from ai_edge_litert.interpreter import Interpreter
else:
    # On ARM this runtime flushes tiny floats to zero, and numpy warns if it first looks afterwards.
    np.finfo(np.float32), np.finfo(np.float64)
    from tflite_runtime.interpreter import Interpreter


_STDERR_LOCK = threading.Lock()


class Network:
    """Threads take turns at it: an interpreter for each would cost up to 20 MB apiece."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self._turn = threading.Lock()
        self._shapes: list[tuple[int, ...]] | None = None
        self._interpreter: Any = None

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Run one sample, given without a batch axis. The network is resized to fit it.

        An input that already has the tensor's type goes in as it is; any other is quantised.
        """
        with self._turn:
            if self._shapes != (shapes := [values.shape for values in inputs]):
                self._load(shapes)
            for tensor, values in zip(self._inputs, inputs, strict=True):
                self._interpreter.set_tensor(tensor["index"], _quantised(values, tensor)[None])
            self._interpreter.invoke()
            results = [(self._interpreter.get_tensor(out["index"]), out) for out in self._outputs]
        return [_real(values[0], tensor) for values, tensor in results]

    def _load(self, shapes: list[tuple[int, ...]]) -> None:
        self._shapes = None
        interpreter = self._interpreter = Interpreter(model_content=self._content, num_threads=1)
        for tensor, shape in zip(interpreter.get_input_details(), shapes, strict=True):
            interpreter.resize_tensor_input(tensor["index"], (1, *shape))
        with suppress_stderr():
            interpreter.allocate_tensors()
        self._inputs = interpreter.get_input_details()
        self._outputs = interpreter.get_output_details()
        self._shapes = shapes


@contextlib.contextmanager
def suppress_stderr() -> Iterator[None]:
    """Drop what native code writes to standard error. TFLite's banners have no switch."""
    with _STDERR_LOCK, Path(os.devnull).open("wb") as nowhere:
        kept = os.dup(2)
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(kept, 2)
            os.close(kept)


def _quantised(values: NDArray[Any], tensor: dict[str, Any]) -> NDArray[Any]:
    scale, zero_point = tensor["quantization"]
    if scale and values.dtype != tensor["dtype"]:
        limits = np.iinfo(tensor["dtype"])
        values = np.clip(np.rint(values / scale) + zero_point, limits.min, limits.max)
    return values.astype(tensor["dtype"], copy=False)


def _real(values: NDArray[Any], tensor: dict[str, Any]) -> Floats:
    scale, zero_point = tensor["quantization"]
    real: Floats = values.astype(np.float32)
    if scale:
        real -= zero_point
        real *= scale
    return real
