"""Parses a GRBL 1.1 controller's output, line by line. No I/O."""

import re
from dataclasses import dataclass, field

from edge.hardware.device import Position

_NUMBER = r"-?\d{1,9}(?:\.\d{1,9})?"
_SETTING = re.compile(rf"\$(\d{{1,3}})=({_NUMBER})", re.ASCII)
_STATUS = re.compile(r"<([A-Za-z]+)(?::\d)?\|([^<>]*)>")
_AXES = re.compile(rf"(MPos|WPos|WCO):({_NUMBER}),({_NUMBER})(?:,{_NUMBER})*", re.ASCII)
_LONGEST_LINE = 256

ALARMS = {
    "1": "hit a limit switch",
    "2": "was sent beyond its travel",
    "3": "was reset while moving",
    "6": "was reset while homing",
    "7": "had its door opened while homing",
    "8": "could not back off a home switch",
    "9": "did not find a home switch",
}


@dataclass(frozen=True)
class Status:
    state: str
    position: Position | None  # in machine coordinates


@dataclass
class Replies:
    banner: str | None = None
    alarm: str | None = None
    answer: str | None = None  # "ok" or "error:N"
    status: Status | None = None
    options: str = ""  # the firmware's build options, a letter each
    settings: dict[int, float] = field(default_factory=dict)
    _work_offset: Position | None = None
    _partial: bytes = b""

    def feed(self, data: bytes) -> None:
        *lines, partial = (self._partial + data).split(b"\n")
        self._partial = partial[-_LONGEST_LINE:]
        for line in lines:
            self._parse_line(line.decode("ascii", "replace").strip())

    def _parse_line(self, line: str) -> None:
        if line == "ok" or re.fullmatch(r"error:\d{1,3}", line):
            self.answer = line
        elif alarm := re.search(r"ALARM:(\d{0,3})", line):
            self.alarm = self.alarm or alarm[1] or "?"
        elif banner := re.search(r"Grbl\w* (\d\.\d)", line):  # a reset may cut into another line
            self.banner = banner[1]
        elif line.startswith("[OPT:"):
            self.options = line[5:].split(",")[0]
        elif setting := _SETTING.fullmatch(line):
            self.settings[int(setting[1])] = float(setting[2])
        elif status := _STATUS.fullmatch(line):
            self.status = Status(status[1], self._machine_position(status[2]))

    def _machine_position(self, fields: str) -> Position | None:
        matches = filter(None, map(_AXES.fullmatch, fields.split("|")))
        found = {axes[1]: (float(axes[2]), float(axes[3])) for axes in matches}
        # The offset comes only with every tenth report or so.
        self._work_offset = found.get("WCO", self._work_offset)
        if "WPos" in found and self._work_offset:
            (x, y), (offset_x, offset_y) = found["WPos"], self._work_offset
            return x + offset_x, y + offset_y
        return found.get("MPos")
