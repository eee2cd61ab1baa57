"""Keeps the rig going as its disk fills: frames are dropped before verdicts are."""

import os
import shutil
import sqlite3
from collections.abc import Callable
from datetime import date

from edge.config.rig import Config
from edge.daemon.faults import Faults
from edge.daemon.thinning import thin
from edge.hardware.exposure import Exposure
from edge.recordings.archive.frames import describe, write_shot
from edge.recordings.archive.prune import prune
from edge.recordings.archive.sidecar import LookContext
from edge.recordings.files import MEGABYTE
from edge.store.state_folder import StateFolder

LAST_FREE_MB = 100  # the archive never takes this, even for a trial
USUAL_DAYS_PRUNED = 3  # a round needs the room of about one old day
RESERVE_MB = 32  # held in a file, in case something else fills the disk


class DiskSpace:
    def __init__(self, config: Config, db: sqlite3.Connection, faults: Faults) -> None:
        self._config, self._db, self._faults = config, db, faults
        self._views = config.views()
        self._state = StateFolder(config)
        self._reserve = self._state.path / "reserve"

    def make_room(self, today: date) -> None:
        settings, archive = self._config.archive, self._state.archive
        pruned = prune(archive, settings.min_free_mb * MEGABYTE, settings.keep_from, today)
        problem = None
        if pruned.trial_blocks:
            problem = (
                "the disk is filling, and the trial's frames are being kept: back them up, "
                "then remove labels.csv from the archive"
            )
        elif self._free_mb() < settings.min_free_mb:
            problem = f"the disk has under {settings.min_free_mb} MB free and nothing can be pruned"
        elif len(pruned.removed) > USUAL_DAYS_PRUNED:
            problem = (
                f"{len(pruned.removed)} days of frames were removed at once to keep "
                f"{settings.min_free_mb} MB free: find what else is filling the disk"
            )
        self._faults.set("disk", problem, "disk_low")
        if self._free_mb() > LAST_FREE_MB + RESERVE_MB:
            describe(archive, self._config)
            if not self._reserve.exists():
                self._reserve.write_bytes(os.urandom(MEGABYTE) * RESERVE_MB)

    def free_reserve(self) -> None:
        """Free enough for the database to go on, and so to say that the disk is full."""
        self._reserve.unlink(missing_ok=True)

    def archive(self, view: str, shot: Exposure, look: LookContext) -> None:
        """Call once the look is stored. Rejected frames are archived too."""
        folder = self._state.archive

        def write() -> None:
            if shot.jpeg or shot.thermal:
                write_shot(
                    folder, view, shot.taken, shot.jpeg, shot.thermal, shot.air, shot.settings, look
                )
            thin(folder, self._db, self._config.schedule, self._views[view], shot.taken.date())

        problem = self._try(write)
        lost = problem and f"frames are judged but not archived, as {problem}"
        self._faults.set("archive", lost, "disk_low")

    def complete(self, day: date, today: date) -> None:
        """Archive the measurements of any look that a power cut or a full disk kept out."""
        folder, schedule = self._state.archive, self._config.schedule

        def write() -> None:
            for plants in self._views.values():
                thin(folder, self._db, schedule, plants, day, remove=day == today)

        self._try(write)  # the looks themselves have reported any trouble

    def _try(self, write: Callable[[], None]) -> str | None:
        """Returns why it could not be written."""
        if self._free_mb() < LAST_FREE_MB:
            return "the disk is full"
        try:
            write()
        except OSError as error:
            return f"they cannot be written ({error.strerror})"
        return None

    def _free_mb(self) -> int:
        return shutil.disk_usage(self._state.path).free // MEGABYTE
