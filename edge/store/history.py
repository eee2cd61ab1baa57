"""Reads what is stored: for verdicts, the terminal, the report and the export."""

import sqlite3
from collections.abc import Iterable, Iterator
from datetime import date, datetime

from msgspec.json import Decoder

from edge.config.scene import Plant
from edge.core.observation import Observation
from edge.core.payloads import Alert, State, Summary
from edge.store import key_value

_observation = Decoder(Observation).decode
_state = Decoder(State).decode


def judged_days(db: sqlite3.Connection) -> list[date]:
    return [date.fromisoformat(day) for (day,) in db.execute("SELECT day FROM days ORDER BY day")]


def last_judged_day(db: sqlite3.Connection) -> date | None:
    (day,) = db.execute("SELECT max(day) FROM days").fetchone()
    return date.fromisoformat(day) if day else None


def last_observed_day(db: sqlite3.Connection) -> date | None:
    (day,) = db.execute("SELECT max(day) FROM looks").fetchone()
    return date.fromisoformat(day) if day else None


def plants(db: sqlite3.Connection) -> dict[str, Plant]:
    """The plants that the rig lists or, if it lists none, all that it has judged."""
    judged = (Plant(id=name) for (name,) in db.execute("SELECT plant FROM latest ORDER BY plant"))
    return {plant.id: plant for plant in key_value.PLANTS.get(db) or judged}


def latest_states(db: sqlite3.Connection) -> list[State]:
    """Each present plant's newest state. Its date may be older than the last judged day."""
    present = plants(db)
    rows = db.execute(
        "SELECT plant, body FROM latest CROSS JOIN states USING (plant, day) ORDER BY plant"
    )
    return [_state(body) for plant, body in rows if plant in present]


def states_on(db: sqlite3.Connection, day: date) -> list[State]:
    rows = db.execute("SELECT body FROM states WHERE day = ? ORDER BY plant", (str(day),))
    return [_state(body) for (body,) in rows]


def looks_on(db: sqlite3.Connection, day: date) -> list[Observation]:
    """Every look, by plant. Each plant's best comes last."""
    query = "SELECT body FROM looks WHERE day = ? ORDER BY plant, merit, taken"
    return [_observation(body) for (body,) in db.execute(query, (str(day),))]


def observations_on(db: sqlite3.Connection, day: date) -> dict[str, Observation]:
    """Each plant's best look."""
    return {seen.plant: seen for seen in looks_on(db, day)}


def ranked_looks(db: sqlite3.Connection, plant: str, day: date) -> list[tuple[Observation, int]]:
    """One plant's looks, each with its merit. The best comes last."""
    query = "SELECT body, merit FROM looks WHERE day = ? AND plant = ? ORDER BY merit, taken"
    return [(_observation(body), merit) for body, merit in db.execute(query, (str(day), plant))]


def observation(db: sqlite3.Connection, plant: str, day: date) -> Observation | None:
    looks = ranked_looks(db, plant, day)
    return looks[-1][0] if looks else None


def plant_looks(db: sqlite3.Connection, plant: str, days: Iterable[date]) -> list[Observation]:
    query = "SELECT body FROM looks WHERE day = ? AND plant = ? ORDER BY taken"
    return [_observation(body) for day in days for (body,) in db.execute(query, (str(day), plant))]


def waterings(db: sqlite3.Connection) -> dict[date, dict[str, list[datetime]]]:
    """Those given by the `watered` command, by day and plant."""
    days: dict[date, dict[str, list[datetime]]] = {}
    for plant, text in db.execute("SELECT plant, at FROM waterings ORDER BY day, plant, at"):
        at = datetime.fromisoformat(text)
        days.setdefault(at.date(), {}).setdefault(plant, []).append(at)
    return days


def plant_days(db: sqlite3.Connection, plant: str, since: date = date.min) -> list[State]:
    """One plant's states, oldest first."""
    rows = db.execute(
        "SELECT body FROM states WHERE plant = ? AND day >= ? ORDER BY day", (plant, str(since))
    )
    return [_state(body) for (body,) in rows]


def pictures(db: sqlite3.Connection, plant: str, day: date) -> tuple[bytes | None, bytes | None]:
    """The photo and thermal thumbnails."""
    row = db.execute(
        "SELECT photo, thermal FROM pictures WHERE day = ? AND plant = ?", (str(day), plant)
    ).fetchone()
    return row or (None, None)


def features(db: sqlite3.Connection, plant: str, day: date) -> tuple[str, bytes] | None:
    """Those of the plant's best look, with their bundle's id."""
    query = "SELECT bundle, data FROM features WHERE day = ? AND plant = ?"
    row: tuple[str, bytes] | None = db.execute(query, (str(day), plant)).fetchone()
    return row


def summary_on(db: sqlite3.Connection, day: date) -> Summary | None:
    row = db.execute("SELECT summary FROM days WHERE day = ?", (str(day),)).fetchone()
    return Decoder(Summary).decode(row[0]) if row else None


def alerts_between(db: sqlite3.Connection, first: date, last: date) -> list[Alert]:
    rows = db.execute(
        "SELECT body FROM alerts WHERE day BETWEEN ? AND ? ORDER BY day, rowid",
        (str(first), str(last)),
    )
    decode = Decoder(Alert).decode
    return [decode(body) for (body,) in rows]


def skipped(db: sqlite3.Connection) -> Iterator[tuple[str, str]]:
    """Each file that gave no evidence, as its path in the recording and the reason."""
    yield from db.execute("SELECT file, reason FROM skipped ORDER BY folder, file")
