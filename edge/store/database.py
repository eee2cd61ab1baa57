"""Opens the database. Days are ISO text, and each `body` is the JSON of a struct."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from edge.core.errors import EdgeError, InputError
from edge.store import outbox

DATABASE_NAME = "state.sqlite"

_BY_PLANT_DAY = "day TEXT NOT NULL, plant TEXT NOT NULL"
_VERSION_1 = (
    f"""CREATE TABLE observations ({_BY_PLANT_DAY}, merit INTEGER NOT NULL, taken TEXT NOT NULL,
        body BLOB NOT NULL, PRIMARY KEY (day, plant)) WITHOUT ROWID""",
    f"CREATE TABLE pictures ({_BY_PLANT_DAY}, photo BLOB, thermal BLOB, PRIMARY KEY (day, plant))",
    f"""CREATE TABLE features ({_BY_PLANT_DAY}, bundle TEXT NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (day, plant))""",
    f"""CREATE TABLE ballots ({_BY_PLANT_DAY}, bundle TEXT NOT NULL, body BLOB NOT NULL,
        PRIMARY KEY (day, plant)) WITHOUT ROWID""",
    f"""CREATE TABLE states ({_BY_PLANT_DAY}, body BLOB NOT NULL,
        PRIMARY KEY (day, plant)) WITHOUT ROWID""",
    "CREATE INDEX states_by_plant ON states (plant, day)",
    "CREATE TABLE latest (plant TEXT PRIMARY KEY, day TEXT NOT NULL) WITHOUT ROWID",
    f"CREATE TABLE resets ({_BY_PLANT_DAY}, PRIMARY KEY (day, plant)) WITHOUT ROWID",
    "CREATE TABLE days (day TEXT PRIMARY KEY, summary BLOB NOT NULL, carried BLOB NOT NULL)",
    "CREATE TABLE alerts (id TEXT PRIMARY KEY, day TEXT NOT NULL, body BLOB NOT NULL)",
    "CREATE INDEX alerts_by_day ON alerts (day)",
    """CREATE TABLE digests (digest TEXT PRIMARY KEY, view TEXT NOT NULL, taken TEXT NOT NULL)
        WITHOUT ROWID""",
    """CREATE TABLE skipped (folder TEXT NOT NULL, file TEXT NOT NULL, day TEXT,
        reason TEXT NOT NULL, PRIMARY KEY (folder, file))""",
    """CREATE TABLE taken_in (folder TEXT NOT NULL, day TEXT NOT NULL, fingerprint TEXT NOT NULL,
        PRIMARY KEY (folder, day))""",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, body BLOB NOT NULL)",
    *outbox.SCHEMA,
)
_VERSION_2 = (
    f"""CREATE TABLE looks ({_BY_PLANT_DAY}, merit INTEGER NOT NULL, taken TEXT NOT NULL,
        body BLOB NOT NULL, PRIMARY KEY (day, plant, taken)) WITHOUT ROWID""",
    "INSERT INTO looks SELECT * FROM observations",
    "DROP TABLE observations",
    "CREATE TABLE estimator (day TEXT PRIMARY KEY, body BLOB NOT NULL)",
    f"""CREATE TABLE waterings ({_BY_PLANT_DAY}, at TEXT NOT NULL, answers TEXT,
        PRIMARY KEY (day, plant, at)) WITHOUT ROWID""",
)
_MIGRATIONS = (_VERSION_1, _VERSION_2)  # a new database goes through them all
VERSION = len(_MIGRATIONS)


def connect(path: Path | None) -> sqlite3.Connection:
    """With no path the database is private, and vanishes when it is closed."""
    # "" rather than ":memory:", so that a long replay spills to disk and memory stays flat.
    db = sqlite3.connect(path or "", isolation_level=None, timeout=30)
    if path:
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = FULL")  # a commit must outlive a power cut
    if schema_version(db) > VERSION:
        db.close()
        raise InputError(f"{path} was written by a newer edge-capture: upgrade this one")
    if (version := schema_version(db)) < VERSION:
        try:
            _migrate(db, path)
        except (sqlite3.Error, OSError) as error:
            db.close()
            if version == 0:
                raise
            raise EdgeError(
                f"{path} could not be upgraded, and is unchanged: {error}. The upgrade needs "
                "free disk space of three times that file's size"
            ) from error
    return db


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Creates, changes and migrates nothing. Plain `mode=ro` would leave -wal and -shm files."""
    path = path.resolve()
    uri = f"{path.as_uri()}?mode=ro"
    if not Path(f"{path}-wal").exists():  # no process has it open, and it holds every commit
        return sqlite3.connect(f"{uri}&immutable=1", uri=True)
    if Path(f"{path}-shm").exists():
        return sqlite3.connect(f"{uri}&readonly_shm=1", uri=True, timeout=30)
    db = sqlite3.connect(f"{uri}&vfs=unix-none", uri=True)
    db.execute("PRAGMA locking_mode = EXCLUSIVE")  # rebuilds the log's lost index in memory
    return db


def _migrate(db: sqlite3.Connection, path: Path | None) -> None:
    """One transaction, so a kill leaves the old version whole."""
    with transaction(db):
        version = schema_version(db)  # another process may have got there first
        if path and 0 < version < VERSION:
            _keep_copy(path, path.with_name(f"{path.stem}.format-{version}{path.suffix}"))
        for statements in _MIGRATIONS[version:]:
            for statement in statements:
                db.execute(statement)
        db.execute(f"PRAGMA user_version = {VERSION}")


def _keep_copy(path: Path, copy: Path) -> None:
    """For going back to the release that wrote it."""
    partial = copy.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    try:
        with contextlib.closing(sqlite3.connect(path)) as reader:
            copy_database(reader, partial)
        with partial.open("rb+") as file:
            os.fsync(file.fileno())  # SQLite leaves that to the caller
        partial.replace(copy)
    finally:
        partial.unlink(missing_ok=True)  # half a copy would keep a full disk full


def schema_version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


@contextlib.contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Inside another, it is simply part of that one."""
    if db.in_transaction:
        yield
        return
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def copy_database(db: sqlite3.Connection, path: Path) -> None:
    """A consistent copy, even while another process writes."""
    db.execute("VACUUM INTO ?", (str(path),))
