"""A clock that runs as fast as the daemon can wait, and can lose power or be set."""

from datetime import datetime

from edge.daemon.clock import Clock


class PowerCut(BaseException):
    """Ends the daemon wherever it is."""


class FastClock(Clock):
    def __init__(self, config, start: datetime):
        super().__init__(config)
        self.truth = self.localised(start).timestamp()
        self.error = 0.0  # how far ahead of the truth the wall clock is
        self.booted = self.truth - 3600
        self.network = True
        self.read_cost = 0.0  # seconds that pass at each look at the wall clock
        self.events = []

    def at(self, when: datetime, action):
        self.events.append((self.localised(when).timestamp(), action))
        self.events.sort(key=lambda event: event[0])

    def cut_power(self):
        raise PowerCut

    def boot_at(self, when: datetime, *, network=True):
        """Like a Pi with no clock battery, it starts from the time at which it stopped."""
        stopped = self.timestamp()
        self.truth = self.booted = self.localised(when).timestamp()
        self.error, self.network = stopped - self.truth, False
        if network:
            self.events.append((self.truth + 45, self.connect))
            self.events.sort(key=lambda event: event[0])

    def connect(self):
        self.error, self.network = 0.0, True

    def timestamp(self):
        return self.truth + self.error

    def uptime(self):
        return self.truth - self.booted

    def now(self):
        if self.read_cost:
            self.wait(self.read_cost)
        return super().now()

    def wait(self, seconds, wake=None):
        if wake is None or not wake.is_set():
            self.truth += max(seconds, 0)
        while self.events and self.events[0][0] <= self.truth:
            self.events.pop(0)[1]()

    def boot(self):
        return str(self.booted)

    def synchronised_boot(self):
        return self.boot() if self.network else None
