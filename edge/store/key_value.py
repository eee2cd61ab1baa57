"""Single values that outlast a restart, in the table `notes`."""

import sqlite3
from dataclasses import dataclass
from datetime import date, datetime
from typing import Generic, TypeVar

import msgspec

from edge.config.scene import Alignment, Plant
from edge.core.payloads import Health
from edge.vision.agreement import LearnedAlignment

T = TypeVar("T")


@dataclass(frozen=True)
class Key(Generic[T]):
    name: str
    kind: type[T]

    def get(self, db: sqlite3.Connection) -> T | None:
        row = db.execute("SELECT body FROM notes WHERE name = ?", (self.name,)).fetchone()
        return msgspec.json.decode(row[0], type=self.kind) if row else None

    def put(self, db: sqlite3.Connection, value: T) -> None:
        db.execute("REPLACE INTO notes VALUES (?, ?)", (self.name, msgspec.json.encode(value)))

    def clear(self, db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM notes WHERE name = ?", (self.name,))


class Fault(msgspec.Struct, frozen=True):
    problem: str
    alerted: date | None = msgspec.field(name="told")  # the day of its last alert


ALIGNMENT = Key("alignment", Alignment)
LEARNED_ALIGNMENT = Key("learned_alignment", LearnedAlignment)  # by the rig's own cameras
HEALTH = Key("health", Health)
PLANTS = Key("plants", list[Plant])  # those that the config lists; empty when it lists none
TABLE_PLANTS = Key("table_plants", list[Plant])  # as the tables describe them
JUDGE_FROM = Key("judge_from", date)  # the first day with observations that no verdict has used
ROUND_DONE = Key("round_done", date)  # the last day whose scheduled round ended or was missed
PASSES = Key("passes", list[datetime])  # when each pass of the latest scheduled round began
VIEW_SECONDS = Key("view_seconds", float)  # what one view took in the latest fault-free pass
FAULTS = Key("faults", dict[str, Fault])  # the rig's present faults
SYNCED_BOOT = Key("synced_boot", str)  # the last boot during which the network set the clock


def folder_alignment(folder: str) -> Key[LearnedAlignment]:
    """For a recording that grows, and of which each run reads only the new days."""
    return Key(f"learned_alignment {folder}", LearnedAlignment)
