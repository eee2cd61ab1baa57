"""Tells systemd how the daemon is. Elsewhere it does nothing."""

import contextlib
import os
import socket


def notify(state: str) -> None:
    if address := os.environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as peer:
            peer.setblocking(False)
            peer.sendto(state.encode(), "\0" + address[1:] if address[0] == "@" else address)


def still_alive() -> None:
    notify("WATCHDOG=1")
