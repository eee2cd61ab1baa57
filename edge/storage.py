"""Keeps the rig going as its disk fills: the frames give way before the verdicts do."""

import os
import shutil
from datetime import date

from edge.config import Config
from edge.faults import Faults
from edge.hardware.exposure import Exposure
from edge.recordings.archive import describe, write_shot
from edge.recordings.files import MEGABYTE
from edge.recordings.prune import prune
from edge.state_folder import StateFolder

LAST_FREE_MB = 100  # the archive never takes this, even for a trial
USUAL_DAYS_PRUNED = 3  # a round needs the room of about one old day
RESERVE_MB = 32  # held in a file, in case something else fills the disk


class Storage:
    def __init__(self, config: Config, faults: Faults) -> None:
        self._config, self._faults = config, faults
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

    def spend_reserve(self) -> None:
        """Free enough for the database to go on, and so to say that the disk is full."""
        self._reserve.unlink(missing_ok=True)

    def archive(self, view: str, shot: Exposure) -> None:
        problem = None
        if self._free_mb() < LAST_FREE_MB:
            problem = "the disk is full"
        else:
            folder = self._state.archive
            try:
                write_shot(
                    folder, view, shot.taken, shot.jpeg, shot.thermal, shot.air, shot.settings
                )
            except OSError as error:
                problem = f"they cannot be written ({error.strerror})"
        lost = problem and f"frames are judged but not archived, as {problem}"
        self._faults.set("archive", lost, "disk_low")

    def _free_mb(self) -> int:
        return shutil.disk_usage(self._state.path).free // MEGABYTE
