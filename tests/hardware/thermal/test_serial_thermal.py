import contextlib
import re
import struct
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.devices import SerialThermal
from edge.hardware.device import DeviceError
from edge.hardware.thermal.serial_packets import Kind, Packet, PacketReader
from edge.hardware.thermal.serial_thermal import SerialThermalDriver, parse_frame

SPECIFICATION = Path(__file__).parents[3] / "firmware_notes" / "serial-protocol.md"


@pytest.fixture
def camera(bridge):
    with contextlib.closing(SerialThermalDriver(SerialThermal(port=bridge.port))) as camera:
        yield camera


@pytest.fixture
def short_timeouts(camera, monkeypatch):
    monkeypatch.setattr("edge.hardware.thermal.serial_thermal.SILENCE_SECONDS", 0.15)
    monkeypatch.setattr("edge.hardware.thermal.averaging.FROZEN_SECONDS", 0.1)


def test_the_specifications_vectors():
    blocks = re.findall(r"```hex\n(.*?)```", SPECIFICATION.read_text(), re.DOTALL)
    request, frame, busy, fault = map(bytes.fromhex, blocks)
    assert Packet(Kind.REQUEST, 0x1234).encode() == request
    packets = list(PacketReader().feed(frame + busy + fault))
    assert packets[1:] == [Packet(Kind.BUSY, 0x1234), Packet(Kind.FAULT, 0x1234, b"no sensor")]
    assert parse_frame(packets[0].payload).tolist() == [[2500, 2501, 3000], [0, -1, -1050]]


@pytest.mark.parametrize(
    "failure", ["boot text", "flipped bit", "cut", "late answer", "silent", "busy", "frozen"]
)
def test_passing_failure_leaves_no_mark(camera, short_timeouts, bridge, world, failure):
    world.floor_c = 2  # the leaf is below zero
    bridge.failures = [None, failure] if failure == "frozen" else [failure, None, failure]
    assert np.abs(camera.read().content.values - world.celsius(64, 48)).max() < 0.25


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        ("flipped bit", "no whole frame"),
        ("frozen", "frozen"),
        ("fault", "sensor missing"),
        ("newer", "version 2"),
        ("wrong size", "makes no sense"),
    ],
)
def test_lasting_failure_is_named(camera, short_timeouts, bridge, failure, words):
    bridge.always = failure
    with pytest.raises(DeviceError, match=words) as fault:
        camera.read()
    assert fault.value.problem.isprintable()


def test_counts_never_pass_for_degrees(camera, bridge):
    bridge.unit = 0
    with pytest.raises(DeviceError, match="changed the size or unit"):
        camera.read()
    camera.close()
    with contextlib.closing(SerialThermalDriver(SerialThermal(port=bridge.port))) as reopened:
        assert not reopened.read().content.celsius


def test_a_port_in_use_is_refused(camera, bridge):
    with pytest.raises(DeviceError, match="in use"):
        SerialThermalDriver(SerialThermal(port=bridge.port))


packets = st.builds(Packet, st.integers(0, 255), st.integers(0, 65535), st.binary(max_size=60))


@given(st.lists(st.tuples(packets, st.sampled_from(["whole", "cut", "flip"]), st.integers(0, 999))))
def test_intact_packets_and_only_those_survive_damage_around_them(sent):
    stream = bytearray()
    for packet, fate, where in sent:
        data = bytearray(packet.encode())
        if fate == "cut":
            del data[where % (len(data) - 4) :]
        elif fate == "flip":
            data[where % len(data)] ^= 1 << where % 8
        stream += data + b"THR"[: where % 4]
    stream += b"\xaa" * 100
    reader = PacketReader()
    found = [p for at in range(0, len(stream), 7) for p in reader.feed(bytes(stream[at : at + 7]))]
    assert found == [packet for packet, fate, _ in sent if fate == "whole"]


@given(st.integers(0, 5), st.integers(0, 5), st.integers(0, 2), st.binary(max_size=20))
def test_a_payload_gives_a_frame_of_its_stated_size_or_a_fault(width, height, unit, pixels):
    payload = struct.pack("<HHB3x", width, height, unit) + pixels
    if unit < 2 and pixels and len(pixels) == 2 * width * height:
        assert parse_frame(payload).shape == (height, width)
    else:
        with pytest.raises(DeviceError):
            parse_frame(payload)
