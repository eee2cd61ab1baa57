"""Opens a device when it is needed, and again after a fault, with a growing back-off."""

from collections.abc import Callable
from datetime import datetime
from typing import Generic, TypeVar

from edge.hardware.device import AlarmError, Closable, DeviceError, OutOfReachError

Driver = TypeVar("Driver", bound=Closable)
Result = TypeVar("Result")

BACKOFF_SECONDS = (0, 30, 60, 120, 300)  # after one, two, ... faults in a row


class Supervisor(Generic[Driver]):
    def __init__(self, open_driver: Callable[[], Driver], now: Callable[[], datetime]) -> None:
        self._open_driver = open_driver
        self._now = now
        self._driver: Driver | None = None
        self._faults = 0
        self._last_fault: tuple[DeviceError, datetime] | None = None
        # Survives a kill and a prompt reopening, as the device then never lost its power.
        self.powered_since: datetime | None = None

    def open(self) -> Driver:
        if self._driver is None:
            self._raise_during_backoff()
            try:
                self._driver = self._open_driver()
            except DeviceError as fault:
                self.powered_since = None
                self._record(fault)
                raise
            self.powered_since = self.powered_since or self._now()
        return self._driver

    def use(self, job: Callable[[Driver], Result]) -> Result:
        driver = self.open()
        try:
            result = job(driver)
        except OutOfReachError:
            raise
        except DeviceError as fault:
            self.close()
            self._record(fault)
            raise
        except BaseException:
            self.close()  # or the answer to this job could pass for the next one's
            raise
        self._faults = 0
        return result

    @property
    def is_open(self) -> bool:
        return self._driver is not None

    def close(self) -> None:
        driver, self._driver = self._driver, None
        if driver is not None:
            driver.close()

    def _record(self, fault: DeviceError) -> None:
        self._faults += 1
        # A copy, as the original's traceback holds on to frames.
        self._last_fault = type(fault)(*fault.args), self._now()

    def _raise_during_backoff(self) -> None:
        if not (self._faults and self._last_fault):
            return
        fault, when = self._last_fault
        backoff = BACKOFF_SECONDS[min(self._faults, len(BACKOFF_SECONDS)) - 1]
        # A clock that was set back ends the back-off, or it could last for hours.
        if isinstance(fault, AlarmError) or 0 <= (self._now() - when).total_seconds() < backoff:
            raise type(fault)(*fault.args)
