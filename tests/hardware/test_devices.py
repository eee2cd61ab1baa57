from datetime import date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from edge.config.devices import Grbl, Outage, SerialThermal, Simulated, SimulatedCamera
from edge.config.rig import Config
from edge.config.scene import Plant
from edge.hardware.devices import Devices

START = datetime(2026, 5, 1, 7)
A, B = Plant(id="A", at=(-10, -10), reference=True), Plant(id="B", at=(-300, -10))


class FastClock:
    def __init__(self):
        self.time, self.ticks = START, 0

    def __call__(self):
        return self.time

    def sleep(self, seconds):
        self.time += timedelta(seconds=seconds)

    def tick(self):
        self.ticks += 1


@pytest.fixture
def clock():
    return FastClock()


def devices_for(clock, **blocks):
    config = Config(**{"rig": "r", "plants": (A, B), "thermal": SimulatedCamera()} | blocks)
    return Devices(config, Path(), clock, tick=clock.tick, sleep=clock.sleep)


def outage(kind, minutes):
    return (Outage(kind=kind, start=START, end=START + timedelta(minutes=minutes)),)


def gantry_at(grbl):
    return Grbl(port=grbl.port, settle_seconds=0)


def motions(grbl):
    return [line for line in grbl.lines if line == "$H" or "G0" in line]


def test_a_shot_has_every_part(clock):
    with devices_for(clock, camera=SimulatedCamera(), gantry=Simulated(), air=Simulated()) as rig:
        rig.warm_up()
        shot = rig.shoot("A", [A])
    assert (shot.taken, shot.faults) == (START, {})
    assert shot.jpeg.startswith(b"\xff\xd8") and shot.thermal.celsius and shot.air.celsius > 20


def test_a_dead_camera_costs_few_deadlines_and_the_other_goes_on(clock):
    with devices_for(
        clock, camera=SimulatedCamera(outages=outage("hang", 60)), thermal=None, air=Simulated()
    ) as rig:
        for _ in range(120):
            shot = rig.shoot("A", [A])
            assert shot.faults == {"camera": "the camera did not answer within 45 s"}
            assert shot.air and not shot.jpeg
            clock.sleep(10)
        assert 45 <= clock.ticks <= 8 * 45
        clock.sleep(3600)
        assert rig.shoot("A", [A]).jpeg


def test_a_clock_set_back_does_not_prolong_the_pause(clock):
    with devices_for(clock, thermal=SimulatedCamera(outages=outage("unplug", 60))) as rig:
        assert all(rig.shoot("A", [A]).faults for _ in range(3))
        clock.sleep(-3600)
        assert rig.shoot("A", [A]).thermal


def test_a_closed_camera_opens_again_and_leaves_the_thermal_one_warm(clock):
    with devices_for(clock, camera=SimulatedCamera()) as rig:
        assert rig.shoot("A", [A]).jpeg
        rig.close_camera()
        assert [sensor.is_open for sensor in rig._sensors.values()] == [False, True]
        assert rig.shoot("A", [A]).jpeg


def test_after_an_alarm_nothing_moves_for_the_rest_of_the_morning(clock, grbl):
    with devices_for(clock, gantry=gantry_at(grbl)) as rig:
        assert rig.shoot("A", [A]).thermal
        grbl.failure = 1
        first = rig.shoot("B", [B])
        moved = motions(grbl)
        clock.sleep(7200)
        later = rig.shoot("A", [A])
        rig.park()
    assert first.faults == later.faults == {"gantry": "the gantry hit a limit switch (alarm 1)"}
    assert (first.thermal, later.thermal, motions(grbl)) == (None, None, moved)


@pytest.mark.parametrize("mishap", ["restart", "unplug", "pushed"])
def test_frames_are_dropped_if_the_position_is_lost_while_they_are_taken(clock, grbl, mishap):
    with devices_for(clock, gantry=gantry_at(grbl)) as rig:
        look = rig.look

        def look_with_mishap(plants):
            getattr(grbl, mishap, lambda: setattr(grbl, "position", B.at))()
            return look(plants)

        rig.look = look_with_mishap
        shot = rig.shoot("A", [A])
        assert (shot.thermal, list(shot.faults)) == (None, ["gantry"])

        rig.look = look
        if mishap == "unplug":
            grbl.plug_in()
        assert rig.shoot("A", [A]).thermal
    assert grbl.lines.count("$H") == 2


def test_one_bad_station_does_not_hold_up_the_others(clock, grbl):
    far = Plant(id="B", at=(-5000, -10))
    with devices_for(clock, gantry=gantry_at(grbl)) as rig:
        for _ in range(3):
            assert "cannot reach X -5000" in rig.shoot("B", [far]).faults["gantry"]
        assert rig.shoot("A", [A]).thermal


def test_a_thermal_camera_warms_up_first_and_again_after_losing_power(clock, bridge):
    with devices_for(clock, thermal=SerialThermal(port=bridge.port, warm_up_minutes=5)) as rig:
        rig.warm_up()
        assert clock.time - START == timedelta(seconds=rig.warm_up_seconds) and clock.ticks >= 300
        assert rig.shoot("A", [A]).thermal

        bridge.failures = ["fault"]  # it is opened again, but has kept its power
        assert rig.shoot("A", [A]).faults
        assert rig.shoot("A", [A]).thermal

        bridge.unplug()
        assert "disconnected" in rig.shoot("A", [A]).faults["thermal"]
        assert "not connected" in rig.shoot("A", [A]).faults["thermal"]
        bridge.plug_in()
        clock.sleep(60)
        assert "warming up" in rig.shoot("A", [A]).faults["thermal"]
        clock.sleep(300)
        assert rig.shoot("A", [A]).thermal


def test_an_interrupted_capture_never_answers_for_the_next_plant(clock, bridge, world, monkeypatch):
    monkeypatch.setattr("edge.hardware.child.CLOSE_SECONDS", 0.2)

    def interrupt():
        if bridge.always:
            raise KeyboardInterrupt

    config = Config(rig="r", plants=(A,), thermal=SerialThermal(port=bridge.port))
    with Devices(config, Path(), clock, tick=interrupt) as rig:
        rig.shoot("A", [A])
        bridge.always = "busy"
        with pytest.raises(KeyboardInterrupt):
            rig.shoot("A", [A])
        assert not rig._sensors["thermal"].is_open
        bridge.always, world.floor_c = None, 20
        assert rig.shoot("A", [A]).thermal.values.max() < 21


def test_nobody_waits_for_a_camera_that_is_not_there(clock, tmp_path):
    with devices_for(clock, thermal=SerialThermal(port=str(tmp_path / "none"))) as rig:
        rig.warm_up()
    assert clock.time == START


def middle_c(clock, plant, **keys):
    with devices_for(clock, thermal=SimulatedCamera(**keys)) as rig:
        return np.percentile(rig.shoot(plant.id, [plant]).thermal.values[90:200, 130:240], 30)


def test_simulated_plants_go_thirsty_as_the_config_says(clock):
    watered = middle_c(clock, B, thirsty=())
    assert middle_c(clock, B) > watered + 2
    assert middle_c(clock, B, thirsty_from=date(2026, 4, 27)) > watered + 2
    assert middle_c(clock, B, thirsty_from=date(2026, 5, 2)) == watered
    assert middle_c(clock, A) == pytest.approx(middle_c(clock, A, thirsty=()), abs=0.01)


def test_simulated_frames_never_repeat(clock):
    with devices_for(clock, camera=SimulatedCamera()) as rig:
        first = rig.shoot("A", [A])
        clock.sleep(1)
        second = rig.shoot("A", [A])
    assert first.jpeg != second.jpeg
    assert not np.array_equal(first.thermal.values, second.thermal.values)
