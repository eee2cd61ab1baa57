"""The device's end of a pseudo-terminal, served by a thread."""

import contextlib
import os
import select
import threading
import tty


class Terminal:
    """Subclasses define hear(data), and may define idle(). `port` is a link, as udev makes."""

    def __init__(self, port):
        self.port = str(port)
        self._link = port
        self.plug_in()

    def plug_in(self):
        self._ours, self._theirs = os.openpty()
        tty.setraw(self._theirs)
        os.set_blocking(self._ours, False)
        self._link.symlink_to(os.ttyname(self._theirs))
        self.plugged = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def unplug(self):
        if self.plugged:
            self.plugged = False
            self._thread.join()
            self._link.unlink()
            os.close(self._ours)
            os.close(self._theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.unplug()

    def print_wrapped(self, data):
        data = memoryview(data)
        while data and self.plugged:
            if select.select([], [self._ours], [], 0.01)[1]:
                with contextlib.suppress(BlockingIOError):
                    data = data[os.write(self._ours, data) :]

    def idle(self):
        pass

    def _run(self):
        while self.plugged:
            if select.select([self._ours], [], [], 0.005)[0]:
                self.hear(os.read(self._ours, 4096))
            self.idle()
