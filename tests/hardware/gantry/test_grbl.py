import contextlib
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from edge.config.devices import Grbl
from edge.hardware.device import AlarmError, DeviceError, OutOfReachError
from edge.hardware.gantry.grbl import GrblGantry
from edge.hardware.gantry.grbl_replies import Replies
from tests.broker import until
from tests.hardware.emulators.grbl import GrblEmulator


def opened(grbl, tick=lambda: None):
    return contextlib.closing(GrblGantry(Grbl(port=grbl.port, settle_seconds=0), tick))


def motions(grbl):
    return [line for line in grbl.lines if line == "$H" or "G0" in line]


@pytest.mark.parametrize("reports_machine_position", [0, 1])
def test_homes_once_and_returns_only_on_arrival(grbl, reports_machine_position):
    grbl.settings[10] = reports_machine_position
    with opened(grbl) as gantry:
        assert motions(grbl) == []
        for station in ((-100, -50), (-1000, -1), (-1, -500), (-33.125, -20)):
            gantry.move_to(station)
            assert (grbl.state, grbl.position) == ("Idle", station)
        gantry.park()
    assert grbl.position == (-1, -1)
    assert grbl.lines.count("$H") == 1


@pytest.mark.parametrize("station", [(10, -10), (-10, -500.1), (0, 0), (math.nan, -5)])
def test_a_station_out_of_reach_moves_nothing(grbl, station):
    grbl.settings[20] = 0  # the controller would not refuse
    with opened(grbl) as gantry, pytest.raises(OutOfReachError):
        gantry.move_to(station)
    assert motions(grbl) == []


def test_firmware_built_with_a_positive_work_area(tmp_path):
    with GrblEmulator(tmp_path / "port", {23: 3}, "VZ") as grbl, opened(grbl) as gantry:
        gantry.move_to((900, 0))
        with pytest.raises(OutOfReachError):
            gantry.move_to((-10, -10))
    assert (grbl.position, grbl.violations) == ((900, 0), [])


@pytest.mark.parametrize(
    ("settings", "words"), [({22: 0}, "22=1"), ({13: 1}, "13=0"), ({130: 0}, "settings")]
)
def test_an_unsafe_controller_is_refused(grbl, settings, words):
    grbl.settings |= settings
    with pytest.raises(DeviceError, match=words):
        opened(grbl)


def test_the_ok_after_failed_homing_is_not_believed(grbl):
    grbl.failure = 9
    with opened(grbl) as gantry, pytest.raises(AlarmError, match="did not find a home switch"):
        gantry.move_to((-10, -10))
    assert motions(grbl) == ["$H"]


def test_an_open_door_prevents_homing(grbl):
    grbl.door_open = True
    with opened(grbl) as gantry, pytest.raises(AlarmError, match="door"):
        gantry.move_to((-10, -10))
    assert motions(grbl) == []


@pytest.mark.parametrize(
    ("failure", "kind", "words"),
    [
        (1, AlarmError, "hit a limit switch"),
        ("hold", AlarmError, "hold button"),
        ("brown-out", DeviceError, "lost its position"),
        ("stop short", DeviceError, "not at its station"),
        ("mute", DeviceError, "did not answer"),
    ],
)
def test_failure_during_a_move(grbl, monkeypatch, failure, kind, words):
    with opened(grbl) as gantry:
        gantry.move_to((-10, -10))
        grbl.failure = failure
        monkeypatch.setattr("edge.hardware.gantry.grbl.REPLY_SECONDS", 0.5)
        with pytest.raises(DeviceError, match=words) as fault:
            gantry.move_to((-200, -10))
    assert fault.type is kind


def test_a_stop_request_during_a_move_brakes_the_gantry(grbl):
    def tick():
        if grbl.state == "Run":
            raise KeyboardInterrupt

    grbl.move_seconds = 0.3
    with pytest.raises(KeyboardInterrupt), opened(grbl, tick) as gantry:
        gantry.move_to((-10, -10))
    until(lambda: grbl.state == "Alarm")
    assert "!" in grbl.lines


def test_a_controller_left_silent_by_an_alarm_is_reset_and_homed(grbl):
    grbl.alarm(2)
    grbl._stray_ok = True
    with opened(grbl) as gantry:
        gantry.move_to((-10, -10))
    assert (motions(grbl)[0], grbl.position) == ("$H", (-10, -10))


def test_something_else_on_the_port_is_sent_no_command(grbl):
    grbl.mute = True
    with pytest.raises(DeviceError, match="GRBL controller"):
        opened(grbl)
    assert grbl.lines == []


FRAGMENTS = "ok|error:|ALARM:|Grbl 1.1h|<Idle|>|MPos:|WPos:|WCO:|-1.5,2|,|nan|1e9|$130|=|[OPT:|\r\n"
noise = st.lists(
    st.sampled_from([*FRAGMENTS.encode().split(b"|"), b"|", b"\n"]) | st.binary(max_size=3),
    max_size=30,
).map(b"".join)


@given(noise, st.integers(0, 200))
def test_noise_never_breaks_the_parser_and_splitting_it_changes_nothing(data, cut):
    whole, split = Replies(), Replies()
    whole.feed(data)
    split.feed(data[:cut])
    split.feed(data[cut:])
    assert whole == split
    assert all(map(math.isfinite, whole.settings.values()))
    whole.feed(b"\n<Idle|MPos:-1.000,-2.000,0.000|FS:0,0>\r\n")
    assert whole.status.position == (-1, -2)


@given(noise, noise)
def test_an_alarm_is_heard_through_any_noise(before, after):
    heard = Replies()
    heard.feed(before + b"ALARM:1\r\n" + after)
    assert heard.alarm


@given(st.integers(0, 36))
def test_a_cut_report_gives_no_position(length):
    heard = Replies()
    heard.feed(b"<Idle|MPos:-100.000,-250.000,0.000|FS>"[:length] + b"\r\n")
    assert heard.status is None
