"""A GRBL 1.1 gantry. It never moves unhomed, beyond its travel, or after an alarm."""

import contextlib
import math
import time
from collections.abc import Callable

from edge.config.devices import Grbl
from edge.hardware.device import AlarmError, DeviceError, Position, Tick, timeout_error
from edge.hardware.gantry.grbl_machine import Machine
from edge.hardware.gantry.grbl_replies import ALARMS, Replies, Status
from edge.hardware.serial_port import SerialPort

BOOT_SECONDS = 2.5  # opening the port resets an Arduino, whose boot loader then waits
REPLY_SECONDS = 5.0
STATUS_SECONDS = 0.25  # GRBL asks for at most five reports a second
TOLERANCE_MM = 0.5

_RESET, _HOLD, _STATUS_QUERY = b"\x18", b"!", b"?"
_CLEAR_THE_RAILS = "clear the rails and check the switches; it is homed again at the next round"


class GrblGantry:
    def __init__(self, settings: Grbl, tick: Tick) -> None:
        self._settle_seconds = settings.settle_seconds
        self._tick = tick
        self._replies = Replies()
        self._home: Position | None = None
        self._moving = False
        self._port = SerialPort(settings.port, settings.baud)
        try:
            self._wait_for_banner()
            self._command("$I")
            self._command("$$")
            self.machine = Machine(self._replies.settings, self._replies.options)
        except BaseException:
            self.close()
            raise

    def move_to(self, target: Position) -> None:
        self.machine.check_reach(target)
        if self._home is None:
            self._run_homing()
        seconds = self.machine.move_seconds(self._idle_position(), target)
        self._moving = True
        # G53: machine coordinates, which no stored work offset can shift.
        self._command(f"G21 G90 G53 G0 X{target[0]:.3f} Y{target[1]:.3f}")
        self._wait_until_idle(1.5 * seconds + REPLY_SECONDS)
        self._moving = False
        self._read_replies(self._settle_seconds)
        self.confirm(target)

    def confirm(self, target: Position) -> None:
        x, y = self._idle_position()
        if math.dist((x, y), target) > TOLERANCE_MM:
            raise DeviceError(f"is at X {x:g}, Y {y:g} and not at its station", _CLEAR_THE_RAILS)

    def park(self) -> None:
        if self._home is not None:
            x, y = (
                min(max(value, self.machine.reach(axis)[0]), self.machine.reach(axis)[1])
                for axis, value in enumerate(self._home)  # rounded to whole steps
            )
            self.move_to((x, y))

    def close(self) -> None:
        if self._moving:
            # A hold brakes gently, but only a reset ends homing or drops the move for good.
            with contextlib.suppress(DeviceError):
                self._port.write(_HOLD)
                time.sleep(STATUS_SECONDS)
                self._port.write(_RESET)
        self._port.close()

    def _wait_for_banner(self) -> None:
        for reset in (b"", _RESET):
            self._port.write(reset)
            deadline = time.monotonic() + BOOT_SECONDS
            while time.monotonic() < deadline and not self._replies.banner:
                self._tick()
                self._replies.feed(self._port.read())
            if self._replies.banner:
                self._replies = Replies()  # forget a stray ok, or an alarm from before the reset
                return
        raise DeviceError(
            "does not answer as a GRBL controller", "check its power, `port` and `baud`"
        )

    def _run_homing(self) -> None:
        self._query_status()  # not while a door is open or a hold is on
        self._moving = True
        self._command("$H", self.machine.homing_seconds() + REPLY_SECONDS)
        self._moving = False
        self._home = self._idle_position()  # an ok alone does not prove that homing worked

    def _wait_until_idle(self, seconds: float) -> None:
        """A move's ok means only that it is queued; a dwell's comes when the queue is empty."""
        deadline = time.monotonic() + seconds
        self._send("G4 P0.01")
        while not self._read_replies(STATUS_SECONDS, lambda: self._replies.answer):
            self._query_status()
            if time.monotonic() > deadline:
                raise DeviceError("did not finish its move", _CLEAR_THE_RAILS)
        self._check_answer()

    def _idle_position(self) -> Position:
        status = self._query_status()
        if status.state == "Alarm":
            raise AlarmError("is locked by an alarm", _CLEAR_THE_RAILS)
        if status.state != "Idle" or status.position is None:
            raise DeviceError("is not at rest in a known place", _CLEAR_THE_RAILS)
        return status.position

    def _query_status(self) -> Status:
        self._replies.status = None
        self._port.write(_STATUS_QUERY)
        self._read_replies(REPLY_SECONDS, lambda: self._replies.status)
        if (status := self._replies.status) is None:
            raise timeout_error(REPLY_SECONDS)
        if status.state in ("Hold", "Door"):
            raise AlarmError("was stopped by its hold button or door switch", "release it")
        return status

    def _command(self, line: str, seconds: float | None = None) -> None:
        seconds = seconds or REPLY_SECONDS
        self._send(line)
        if not self._read_replies(seconds, lambda: self._replies.answer):
            raise timeout_error(round(seconds))
        self._check_answer()

    def _send(self, line: str) -> None:
        self._replies.answer = None
        self._port.write(line.encode() + b"\n")  # CR LF would be two lines, and two oks

    def _check_answer(self) -> None:
        if self._replies.answer != "ok":
            raise DeviceError(
                f"refused a command ({self._replies.answer})", "check that it runs GRBL 1.1"
            )

    def _read_replies(self, seconds: float, done: Callable[[], object] = lambda: False) -> bool:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            self._tick()
            self._replies.feed(self._port.read())
            if alarm := self._replies.alarm:
                raise AlarmError(
                    f"{ALARMS.get(alarm, 'stopped')} (alarm {alarm})", _CLEAR_THE_RAILS
                )
            if self._replies.banner:
                raise DeviceError("restarted and lost its position", "check its power supply")
        return bool(done())
