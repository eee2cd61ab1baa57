import flatbuffers
import keras
import numpy as np
import pytest
from tensorflow.lite.python import schema_py_generated as schema

from edge.vision.interpreter import Network
from edge.vision.segment import SHIPPED_MODEL
from training.export import to_float, to_int8, unsupported_operators


@pytest.fixture(scope="module")
def two_in_two_out():
    keras.utils.set_random_seed(0)
    picture, numbers = keras.Input((8, 8, 3), name="z"), keras.Input((5,), name="a")
    features = keras.layers.Flatten()(keras.layers.Conv2D(4, 3, activation="relu")(picture))
    outputs = [keras.layers.Dense(3)(features), keras.layers.Dense(2)(numbers)]
    rng = np.random.default_rng(0)
    samples = [[rng.random((8, 8, 3)), rng.random(5)] for _ in range(30)]
    return keras.Model([picture, numbers], outputs), samples


@pytest.mark.parametrize(("convert", "tolerance"), [(to_int8, 0.03), (to_float, 1e-4)])
def test_export_matches_keras_in_order_and_quietly(two_in_two_out, convert, tolerance, capfd):
    model, samples = two_in_two_out
    content = convert(model, samples)
    assert capfd.readouterr() == ("", "")
    expected = model([part[np.newaxis] for part in samples[3]])
    for got, wanted in zip(Network(content)(*samples[3]), expected, strict=True):
        np.testing.assert_allclose(got, wanted[0], atol=tolerance)


def test_no_float_tensor_is_left(two_in_two_out):
    graph = schema.ModelT.InitFromPackedBuf(to_int8(*two_in_two_out)).subgraphs[0]
    types = {tensor.type for tensor in graph.tensors}
    assert types == {schema.TensorType.INT8, schema.TensorType.INT32}


@pytest.mark.parametrize(
    ("name", "version", "problems"),
    [
        ("FULLY_CONNECTED", 10, []),
        ("FULLY_CONNECTED", 12, ["FULLY_CONNECTED 12"]),
        ("CUSTOM", 1, ["CUSTOM 1"]),
        ("STABLEHLO_ADD", 1, ["STABLEHLO_ADD 1"]),
    ],
)
def test_operators_that_the_pi_lacks_are_listed(name, version, problems):
    operator, model, builder = schema.OperatorCodeT(), schema.ModelT(), flatbuffers.Builder()
    operator.builtinCode, operator.version = getattr(schema.BuiltinOperator, name), version
    model.operatorCodes = [operator]
    builder.Finish(model.Pack(builder), b"TFL3")
    assert unsupported_operators(bytes(builder.Output())) == problems


def test_the_pi_can_load_the_shipped_segmenter():
    assert unsupported_operators(SHIPPED_MODEL.read_bytes()) == []
