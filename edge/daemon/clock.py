"""The time, and whether to believe it. A Pi with no clock battery boots in the past."""

import ctypes
import sqlite3
import sys
import threading
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from edge.config.rig import Config
from edge.store import history, key_value

BOOT_GRACE_S = 300  # how long a rig that has never had network time waits for it
LEAP_S = 86_400
_TIME_ERROR = 5  # what adjtimex returns until a time service has set the clock


def kernel_synchronised() -> bool:
    """Whether any time service has set the clock."""
    if sys.platform != "linux":
        return False
    if Path("/run/systemd/timesync/synchronized").exists():
        return True
    read_only_request = ctypes.create_string_buffer(512)
    return ctypes.CDLL(None).adjtimex(read_only_request) not in (-1, _TIME_ERROR)


class Clock:
    """The system's clocks. Tests and the soak run the daemon on a fast one instead."""

    def __init__(self, config: Config) -> None:
        self._zone = config.zone()

    def timestamp(self) -> float:
        return time.time()

    def uptime(self) -> float:
        return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

    def wait(self, seconds: float, wake: threading.Event | None = None) -> None:
        (wake or threading.Event()).wait(seconds)

    def synchronised_boot(self) -> str | None:
        """This boot's id, if the network has set the clock."""
        if not kernel_synchronised():
            return None
        return self.boot()

    def boot(self) -> str:
        boot_id = Path("/proc/sys/kernel/random/boot_id")
        return boot_id.read_text() if boot_id.exists() else ""

    def zoned(self) -> datetime:
        return datetime.fromtimestamp(int(self.timestamp()), UTC).astimezone(self._zone)

    def localised(self, wall: datetime) -> datetime:
        return wall.replace(tzinfo=self._zone).astimezone(self._zone)

    def now(self) -> datetime:
        return self.zoned().replace(tzinfo=None)

    def offset(self) -> float:
        """Constant unless someone sets the clock."""
        return self.timestamp() - self.uptime()


class ClockGuard:
    """Holds rounds back while the date could file frames under the wrong day."""

    def __init__(self, config: Config, clock: Clock, db: sqlite3.Connection) -> None:
        self._always_trusted = config.schedule.trust_clock
        self._clock, self._db = clock, db
        self._offset = clock.offset()

    def trusted(self) -> bool:
        # The kernel forgets a sync within hours of losing the network; the clock stays good.
        synced = key_value.SYNCED_BOOT.get(self._db)
        if (boot := self._clock.synchronised_boot()) is not None:
            self._offset = self._clock.offset()
            if boot != synced:
                key_value.SYNCED_BOOT.put(self._db, boot)
            return True
        return self._always_trusted or synced == self._clock.boot()

    def hold_reason(self, *, wait_after_boot: bool = True) -> str | None:
        """Why no round may start. A new rig may be given time to find the network."""
        trusted, today = self.trusted(), self._clock.now().date()
        last = history.last_judged_day(self._db)
        if last and today < last:
            return f"the clock says {today}, but the history already runs to {last}"
        if abs(leap := self._clock.offset() - self._offset) > LEAP_S:
            days = abs(timedelta(seconds=leap)).days
            return f"the clock jumped by {days} days: if it is now right, restart edge-capture"
        if trusted:
            return None
        just_booted = wait_after_boot and self._clock.uptime() < BOOT_GRACE_S
        if just_booted or key_value.SYNCED_BOOT.get(self._db) is not None:
            return (
                "the network has not set the clock since the rig started: reconnect it or, if "
                "the clock has a battery, set schedule.trust_clock"
            )
        return None
