import keras
import numpy as np
import pytest

from training.loop import Examples, Schedule, train_network

INPUTS = np.random.default_rng(0).normal(size=(40, 3)).astype(np.float32)


def network():
    keras.utils.set_random_seed(0)
    layers = [keras.Input((3,)), keras.layers.Dropout(0.2), keras.layers.Dense(1)]
    model = keras.Sequential(layers)
    model.compile(keras.optimizers.Adam(0.05), "mse")
    return model


def examples(sign=1, batches=None):
    left = iter(range(batches or 10**6))

    def batch(rows, random):
        if next(left, None) is None:
            raise KeyboardInterrupt
        noise = random.normal(0, 0.1, len(rows)).astype(np.float32)
        return INPUTS[rows], sign * 9 * INPUTS[rows, 0] + noise

    return Examples(len(INPUTS), batch)


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path, capsys):
    schedule, whole, resumed = Schedule(epochs=4, batch_size=10), network(), network()
    train_network(whole, examples(), None, schedule, tmp_path / "whole.npz", 1)
    with pytest.raises(KeyboardInterrupt):
        train_network(network(), examples(batches=10), None, schedule, tmp_path / "cut.npz", 1)
    train_network(resumed, examples(batches=8), None, schedule, tmp_path / "cut.npz", 1)
    assert "resuming after epoch 2" in capsys.readouterr().err
    for expected, found in zip(whole.get_weights(), resumed.get_weights(), strict=True):
        assert np.array_equal(expected, found)


def test_it_stops_when_validation_stalls_and_keeps_the_best_epoch(tmp_path):
    first, stalled = network(), network()
    train_network(first, examples(), None, Schedule(1, 10), tmp_path / "first.npz", 1)
    worsening = examples(sign=-1)
    train_network(stalled, examples(batches=12), worsening, Schedule(50, 10, 2), tmp_path / "s", 1)
    assert np.array_equal(first.get_weights()[0], stalled.get_weights()[0])
