import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.devices import ThermApp
from edge.hardware.device import DeviceError
from edge.hardware.thermal.thermapp import wire
from edge.hardware.thermal.thermapp.camera import ThermAppDriver
from edge.hardware.thermal.thermapp.factory import Factory
from tests.hardware.emulators import thermapp
from tests.hardware.emulators.thermapp import FACTORY_BLOCK, ThermAppDevice, write_factory_files


@pytest.fixture
def device(world, monkeypatch):
    return ThermAppDevice(world, monkeypatch)


def error_c(camera, world):
    return np.abs(camera.read().content.values - world.celsius(384, 288)).max()


@pytest.mark.parametrize("form", [0, 1])
def test_degrees_hold_as_the_scene_and_the_sensor_warm(device, world, tmp_path, form):
    write_factory_files(tmp_path / "files", form)
    camera = ThermAppDriver(ThermApp(factory_dir=str(tmp_path / "files")), tmp_path)
    biases = []
    for world.floor_c, device.fpa in ((2, 17200), (30, 17500), (48, 17950)):
        assert error_c(camera, world) < 0.35
        biases.append(device.block[wire.BIAS])
    assert biases[0] > biases[1] > biases[2]


def test_only_the_bias_strays_from_the_factory_block_and_closing_idles(device, tmp_path):
    folder = write_factory_files(tmp_path / "files")
    camera = ThermAppDriver(ThermApp(factory_dir=str(folder)), tmp_path)
    assert camera.read().settings["serial"] == thermapp.SERIAL
    camera.close()
    for block in device.blocks_written:
        assert block[16:18] + block[19:25] == FACTORY_BLOCK[16:18] + FACTORY_BLOCK[19:25]
        assert 1300 < block[wire.BIAS] < 1580
    assert device.block[wire.MODE] == 1 and not device.in_use


def test_a_bias_that_cannot_settle_gives_no_degrees(device, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.hardware.thermal.thermapp.camera._SETTLE_FRAMES", 40)
    write_factory_files(tmp_path / "thermapp", vmax=1490)
    with pytest.raises(DeviceError, match="cannot adjust"):
        ThermAppDriver(ThermApp(), tmp_path).read()
    assert device.block[wire.BIAS] == 1489


def test_leaves_below_the_range_give_no_degrees(device, world, tmp_path):
    write_factory_files(tmp_path / "thermapp")
    world.celsius = lambda *size: np.where(world.leaf(*size), 15, 65)
    with pytest.raises(DeviceError, match="more than its range"):
        ThermAppDriver(ThermApp(), tmp_path).read()


def test_without_factory_files_a_covered_lens_gives_a_picture_but_no_degrees(
    device, world, tmp_path
):
    camera = ThermAppDriver(ThermApp(), tmp_path)
    with pytest.raises(DeviceError, match=f"{thermapp.SERIAL}.*--lens-covered"):
        camera.read()
    device.covered = True
    camera.measure_cover()
    device.covered = False
    thermal = camera.read().content
    assert not thermal.celsius
    kelvin = thermal.values / thermapp.COUNTS_PER_KELVIN - world.celsius(384, 288)
    assert np.ptp(kelvin) < 0.6
    assert {block[wire.BIAS] for block in device.blocks_written} == {1524}

    next((tmp_path / "thermapp").glob("*.npz")).write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(DeviceError, match="cannot use its offsets"):
        camera.read()


def test_another_units_files_are_never_used(device, tmp_path):
    write_factory_files(tmp_path / "files").rename(tmp_path / "files" / "123")
    with pytest.raises(DeviceError, match=f"cannot read .*{thermapp.SERIAL}"):
        ThermAppDriver(ThermApp(factory_dir=str(tmp_path / "files")), tmp_path)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("5.bin", b"cut", "wrong size"),
        ("6.bin", b"\xff" * 442_368, "damaged"),
        ("11.bin", bytes(104), "damaged"),
        ("0.bin", b"\x02" + bytes(151), "format 2"),
    ],
    ids=range(4),
)
def test_bad_factory_files_are_named(tmp_path, name, content, words):
    folder = write_factory_files(tmp_path)
    (folder / name).write_bytes(content)
    with pytest.raises(DeviceError, match=words):
        Factory(folder)


def test_each_map_multiplies_its_own_term(tmp_path):
    folder = write_factory_files(tmp_path)
    for number in range(2, 11):
        np.full(thermapp.SHAPE, number, "<f4").tofile(folder / f"{number}.bin")
    p, t, v = 11, 13, 17
    expected = 6 + 5 * p + 7 * p**2 + 2 * t + 3 * t**2 + 4 * t * p + 8 * v + 9 * v**2 + 10 * v * p
    celsius = Factory(folder).celsius(np.full(thermapp.SHAPE, p, np.float32), t, v)
    assert celsius[5, 5] == pytest.approx(expected / 100)


def test_no_permission_and_silence_are_named(device, tmp_path, monkeypatch):
    monkeypatch.setattr("edge.hardware.thermal.thermapp.camera.SILENCE_SECONDS", 0.02)
    device.permitted = False
    with pytest.raises(DeviceError, match="udev rule"):
        ThermAppDriver(ThermApp(), tmp_path)
    device.permitted = device.silent = True
    with pytest.raises(DeviceError, match="no whole"):
        ThermAppDriver(ThermApp(), tmp_path)


def frame_of(value):
    header = struct.pack("<32H", *FACTORY_BLOCK)
    return header + struct.pack("<H", value) * (288 * 384) + b"\xff" * 448


@given(
    pieces=st.lists(
        st.just("whole")
        | st.integers(1, wire.PIXELS_END - 1)
        | st.binary(min_size=1, max_size=80).map(lambda junk: b"\x10\x10" + junk + wire.MARKER),
        max_size=6,
    ),
    chunk=st.integers(500, 70_000),
)
def test_whole_frames_and_only_those_are_found_among_cuts_and_junk(pieces, chunk):
    pieces = [*pieces, "whole"]
    stream = b"".join(
        piece if isinstance(piece, bytes) else frame_of(n)[: None if piece == "whole" else piece]
        for n, piece in enumerate(pieces)
    )
    reader = wire.FrameReader()
    frames = [f for at in range(0, len(stream), chunk) for f in reader.feed(stream[at:][:chunk])]
    assert [(f.pixels.min(), f.pixels.max()) for f in frames] == [
        (n, n) for n, piece in enumerate(pieces) if piece == "whole"
    ]
