"""Where a rig keeps what it has seen."""

import contextlib
import fcntl
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from edge.config.rig import Config
from edge.config.scene import Alignment
from edge.core.errors import EdgeError, InputError
from edge.store import key_value
from edge.store.database import DATABASE_NAME, connect, connect_read_only, schema_version


class StateFolder:
    def __init__(self, config: Config) -> None:
        user_state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
        chosen = config.state_dir or os.environ.get("STATE_DIRECTORY")
        self.path = Path(chosen) if chosen else user_state / "edge-capture" / config.rig
        self.database = self.path / DATABASE_NAME
        self.archive = self.path / "archive"
        self.report = self.path / "report.html"
        self.events = self.archive / "events.csv"
        self.shared_report = Path(config.report_dir, "index.html") if config.report_dir else None
        self.models = Path(config.models) if config.models else self.path / "models"

    def connect(self) -> sqlite3.Connection:
        self.path.mkdir(parents=True, exist_ok=True)
        return connect(self.database)

    def connect_existing(self) -> sqlite3.Connection:
        if not self.database.exists():
            raise InputError(
                f"nothing is stored in {self.path} yet. Name the rig's file with --config, or "
                "take a first round with: edge-capture --once"
            )
        return connect(self.database)

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the rig for one process. The kernel frees the lock however that process ends."""
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise EdgeError(
                    f"edge-capture is already running on {self.path}. Stop it first: "
                    "sudo systemctl stop edge-capture"
                ) from None
            yield

    def save_alignment(self, alignment: Alignment) -> None:
        with contextlib.closing(self.connect()) as db:
            key_value.ALIGNMENT.put(db, alignment)

    def alignment(self) -> Alignment | None:
        """What `edge-rig calibrate` stored. Reading it changes no file, so a dry run may."""
        if not self.database.exists():
            return None
        with contextlib.closing(connect_read_only(self.database)) as db:
            return key_value.ALIGNMENT.get(db) if schema_version(db) else None


def with_stored_alignment(config: Config) -> Config:
    return replace(config, alignment=config.alignment or StateFolder(config).alignment())
