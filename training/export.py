"""Turns a Keras model into a full-int8 TFLite file that the Pi's runtime can load."""

import contextlib
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from edge.core.errors import EdgeError
from edge.vision.interpreter import suppress_stderr

# The newest version of each built-in operator that tflite-runtime 2.14.0 accepts, found by
# offering that package a model with every operator at every version.
_OPERATORS_BY_NEWEST_VERSION = {
    1: """ADD_N ASSIGN_VARIABLE ATAN2 BITCAST BITWISE_XOR BROADCAST_ARGS BUCKETIZE CALL_ONCE CEIL
        COMPLEX_ABS CONV_3D CONV_3D_TRANSPOSE COS CUMSUM DENSIFY DYNAMIC_UPDATE_SLICE ELU
        EMBEDDING_LOOKUP_SPARSE EXPAND_DIMS FLOOR HARD_SWISH HASHTABLE HASHTABLE_FIND
        HASHTABLE_IMPORT HASHTABLE_LOOKUP HASHTABLE_SIZE IF IMAG L2_POOL_2D
        LOCAL_RESPONSE_NORMALIZATION LOG LOGICAL_AND LOGICAL_NOT LOGICAL_OR LSH_PROJECTION
        MATRIX_DIAG MATRIX_SET_DIAG MULTINOMIAL NEG NON_MAX_SUPPRESSION_V4 NON_MAX_SUPPRESSION_V5
        ONE_HOT POW PRELU RANDOM_STANDARD_NORMAL RANDOM_UNIFORM RANK READ_VARIABLE REAL REDUCE_ALL
        REDUCE_ANY RELU_0_TO_1 RELU_N1_TO_1 RESHAPE REVERSE_SEQUENCE RFFT2D RIGHT_SHIFT ROUND
        SCATTER_ND SEGMENT_SUM SHAPE SIN SKIP_GRAM SQRT SQUARE UNIQUE UNSORTED_SEGMENT_MAX
        UNSORTED_SEGMENT_MIN UNSORTED_SEGMENT_PROD UNSORTED_SEGMENT_SUM VAR_HANDLE WHILE
        ZEROS_LIKE""",
    2: """DEPTH_TO_SPACE DIV EXP FAKE_QUANT FLOOR_MOD GELU GREATER L2_NORMALIZATION LEAKY_RELU
        LESS_EQUAL LOG_SOFTMAX RANGE REDUCE_PROD RSQRT SELECT_V2 SIGN SPACE_TO_DEPTH SPLIT_V
        SQUARED_DIFFERENCE SQUEEZE SUM WHERE""",
    3: """ARG_MAX ARG_MIN AVERAGE_POOL_2D BIDIRECTIONAL_SEQUENCE_LSTM BIDIRECTIONAL_SEQUENCE_RNN
        BROADCAST_TO EMBEDDING_LOOKUP FLOOR_DIV GREATER_EQUAL LESS LOGISTIC MAX_POOL_2D MEAN
        MIRROR_PAD NOT_EQUAL QUANTIZE REDUCE_MAX REDUCE_MIN RELU RELU6 REVERSE_V2 RNN SOFTMAX
        SPARSE_TO_DENSE TANH TILE TOPK_V2 UNIDIRECTIONAL_SEQUENCE_RNN""",
    4: """BATCH_MATMUL BATCH_TO_SPACE_ND CONCATENATION EQUAL FILL GATHER_ND LSTM MAXIMUM MINIMUM
        PACK PAD PADV2 RESIZE_BILINEAR RESIZE_NEAREST_NEIGHBOR SELECT SPACE_TO_BATCH_ND SPLIT SVDF
        TRANSPOSE_CONV UNIDIRECTIONAL_SEQUENCE_LSTM UNPACK""",
    5: "ABS ADD CAST DEQUANTIZE SUB",
    6: "GATHER SLICE TRANSPOSE",
    7: "CONV_2D DEPTHWISE_CONV_2D MUL",
    8: "STRIDED_SLICE",
    10: "FULLY_CONNECTED",
}
_NEWEST_VERSION = {
    name: version
    for version, names in _OPERATORS_BY_NEWEST_VERSION.items()
    for name in names.split()
}
_OPERATOR_NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items()}


def to_int8(model: Any, samples: Iterable[Sequence[NDArray[Any]]]) -> bytes:
    """Convert a Keras model for batches of one, with int8 inputs and outputs.

    Each sample holds one array for each of the model's inputs, without a batch axis. The samples
    set the ranges of the activations, and the shapes of the inputs.
    """
    batches = [[np.asarray(part, np.float32)[np.newaxis] for part in sample] for sample in samples]
    converter = _converter(model, [part.shape for part in batches[0]])
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: iter(batches)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    # Per-channel scales need a FULLY_CONNECTED newer than the Pi's runtime has.
    converter._experimental_disable_per_channel_quantization_for_dense_layers = True
    with _quiet():
        content: bytes = converter.convert()
    if problems := unsupported_operators(content):
        raise EdgeError(f"tflite-runtime 2.14 cannot load this network: {', '.join(problems)}")
    return content


def to_float(model: Any, samples: Iterable[Sequence[NDArray[Any]]]) -> bytes:
    """The same network with no quantising, to compare against. The first sample sets the shapes."""
    converter = _converter(model, [(1, *np.shape(part)) for part in next(iter(samples))])
    with _quiet():
        content: bytes = converter.convert()
    return content


def unsupported_operators(content: bytes) -> list[str]:
    """The operators of a TFLite file that tflite-runtime 2.14 lacks, as 'NAME version'."""
    model = schema.Model.GetRootAs(content)
    problems = []
    for index in range(model.OperatorCodesLength()):
        operator = model.OperatorCodes(index)
        name = _OPERATOR_NAMES[max(operator.BuiltinCode(), operator.DeprecatedBuiltinCode())]
        if operator.Version() > _NEWEST_VERSION.get(name, 0):
            problems.append(f"{name} {operator.Version()}")
    return problems


def _converter(model: Any, shapes: Sequence[tuple[int, ...]]) -> Any:
    def predict(*inputs: Any) -> Any:
        return model(list(inputs) if len(inputs) > 1 else inputs[0], training=False)

    traced = tf.function(predict, autograph=False).get_concrete_function(
        *map(tf.TensorSpec, shapes)
    )
    # A frozen graph keeps the order of the inputs and outputs, which a saved model does not.
    with _quiet():
        frozen = convert_variables_to_constants_v2(traced)
        return tf.lite.TFLiteConverter.from_concrete_functions([frozen])


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The converter's C++ writes notes straight to the terminal. Its errors are raised."""
    with suppress_stderr(), warnings.catch_warnings(action="ignore"):
        yield
