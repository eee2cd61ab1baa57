"""GRBL 1.1h, with the replies that mislead: early oks, stray oks, and silence after an alarm."""

import re
import time

from tests.hardware.emulators.terminal import Terminal

SETTINGS = {1: 255, 10: 1, 13: 0, 20: 1, 21: 1, 22: 1, 23: 0, 24: 25.0, 25: 5000.0, 27: 1.0}
SETTINGS |= {110: 6000.0, 111: 6000.0, 120: 500.0, 121: 500.0, 130: 1000.0, 131: 500.0, 132: 20.0}
WORK_OFFSET = (-12.5, -7.0)


class GrblEmulator(Terminal):
    """`failure` strikes at the next move or homing. `violations` lists unsafe commands."""

    def __init__(self, port, settings=(), options="V"):
        self.settings = SETTINGS | dict(settings)
        self.options = options
        self.position = (0.0, 0.0)
        self.lines, self.violations = [], []
        self.failure = None
        self.move_seconds = 0.02
        self.mute = self.door_open = False
        self._dwelling = self._stray_ok = False
        self._line = b""
        self._power_on()
        super().__init__(port)

    def _power_on(self):
        self.state = "Alarm" if self.settings[22] else "Idle"
        self.homed = self._stunned = False
        self._reports, self._arrival = 0, None

    def reply(self, *lines):
        if not self.mute:
            self.print_wrapped("".join(f"{line}\r\n" for line in lines).encode())

    def restart(self):
        if self._stray_ok:
            self.reply("ok")
        self._dwelling = self._stray_ok = False
        self._power_on()
        self.reply("", "Grbl 1.1h ['$' for help]", "[MSG:'$H'|'$X' to unlock]")

    def alarm(self, code):
        self.state, self.homed, self._stunned, self._arrival = "Alarm", False, True, None
        self.reply(f"ALARM:{code}", "[MSG:Reset to continue]")

    def hear(self, data):
        for byte in (data[n : n + 1] for n in range(len(data))):
            if byte == b"\x18":
                if self.state in ("Run", "Home"):
                    self.reply("ALARM:3")
                self.restart()
            elif self._stunned:
                pass
            elif byte == b"?":
                self._report()
            elif byte == b"!":
                self.lines.append("!")
                if self.state == "Run":
                    self.state = "Hold:0"
            elif byte in b"\r\n":
                line, self._line = self._line.decode(), b""
                self._on_command(line)
            else:
                self._line += byte

    def idle(self):
        if self.state in ("Run", "Home") and time.monotonic() > self._arrival:
            homing, failure, self.failure = self.state == "Home", self.failure, None
            if isinstance(failure, int) and homing:
                self.reply(f"ALARM:{failure}", "ok")
                self.restart()
            elif isinstance(failure, int):
                self.alarm(failure)
            elif failure == "brown-out":
                self.restart()
            elif failure == "hold":
                self.state = "Hold:0"
            elif failure == "mute":
                self.mute = True
            else:
                x, y = self._target
                self.position = (x - 5, y) if failure == "stop short" else (x, y)
                self.state, self.homed = "Idle", self.homed or homing
                if homing or self._dwelling:
                    self._dwelling = False
                    self.reply("ok")

    def _report(self):
        if self.state == "Home":
            return
        (x, y), (dx, dy) = self.position, WORK_OFFSET
        place = f"MPos:{x:.3f},{y:.3f}" if self.settings[10] else f"WPos:{x - dx:.3f},{y - dy:.3f}"
        offset = f"|WCO:{dx:.3f},{dy:.3f},0.000" if self._reports % 10 == 0 else ""
        self._reports += 1
        self.reply(f"<{'Door:1' if self.door_open else self.state}|{place},0.000|FS:0,0{offset}>")

    def _start(self, state, target):
        self._target, self._arrival = target, time.monotonic() + self.move_seconds
        self.state = state

    def _on_command(self, line):
        self.lines.append(line)
        if line == "$$":
            self.reply(*(f"${number}={value}" for number, value in self.settings.items()), "ok")
        elif line == "$I":
            self.reply("[VER:1.1h.20190830:]", f"[OPT:{self.options},15,128]", "ok")
        elif line == "$H" and self.settings[22]:
            self._start("Home", (0, 0) if "Z" in self.options else (-self.settings[27],) * 2)
        elif line == "$X":
            self.violations.append("unlocked without homing")
        elif line.startswith("G4 ") and self.state != "Alarm":
            self._dwelling = self.state != "Idle"
            if not self._dwelling:
                self.reply("ok")
        elif move := re.fullmatch(r"(.*)G0 X(\S+) Y(\S+)", line):
            self._move(move[1], float(move[2]), float(move[3]))
        else:
            self.reply("ok" if not line else "error:9" if self.state == "Alarm" else "error:20")

    def _move(self, modes, x, y):
        if not self.homed:
            self.violations.append("moved unhomed")
        if self.state == "Alarm":
            return self.reply("error:9")
        if "G53" not in modes:
            x, y = x + WORK_OFFSET[0], y + WORK_OFFSET[1]
        sign = 1 if "Z" in self.options and self.settings[23] else -1
        if not (0 <= sign * x <= self.settings[130] and 0 <= sign * y <= self.settings[131]):
            self.violations.append("left the travel")
            self._stray_ok = True
            return self.alarm(2)
        self._start("Run", (x, y))
        return self.reply("ok")
