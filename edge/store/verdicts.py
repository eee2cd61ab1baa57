"""Stores each day's verdicts, alerts and ballots."""

import sqlite3
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.json import Decoder, encode
from msgspec.structs import replace

from edge.core.payloads import Alert, State, Summary
from edge.stress.alerts import LONGEST_BLIND_DAYS, AlertState
from edge.stress.bench import BenchAlertState, DayResult
from edge.stress.models.vote import Ballot

_ballot = Decoder(Ballot).decode
_alert_state = Decoder(BenchAlertState).decode
_state = Decoder(State).decode


def days_from(db: sqlite3.Connection, first: date) -> list[date]:
    """Every day from `first` that has observations or a judgement, and `first` itself."""
    rows = db.execute(
        """SELECT :first UNION SELECT day FROM days WHERE day >= :first
           UNION SELECT DISTINCT day FROM looks WHERE day >= :first ORDER BY 1""",
        {"first": str(first)},
    )
    return [date.fromisoformat(day) for (day,) in rows]


def alert_state_before(db: sqlite3.Connection, day: date) -> BenchAlertState:
    row = db.execute(
        "SELECT day, carried FROM days WHERE day < ? ORDER BY day DESC LIMIT 1", (str(day),)
    ).fetchone()
    if row is None:
        return BenchAlertState()
    state = _alert_state(row[1])
    resets = db.execute("SELECT plant FROM resets WHERE day >= ? AND day < ?", (row[0], str(day)))
    state.forget([plant for (plant,) in resets])
    for name, plant in state.others.items():
        if plant.judged and plant.since is None:
            state.others[name] = _with_level(db, name, plant, row[0])
    return state


def _with_level(db: sqlite3.Connection, name: str, plant: AlertState, day: str) -> AlertState:
    """Format 1 stored neither the level nor its first day, but its states show both."""
    rows = db.execute(
        """SELECT body FROM states WHERE plant = :plant AND day <= :day
           AND day > (SELECT coalesce(max(day), '') FROM resets WHERE plant = :plant AND day < :day)
           ORDER BY day DESC""",
        {"plant": name, "day": day},
    )
    blind_from = None
    for state in [_state(body) for (body,) in rows]:
        if state.stress == "unknown":
            blind_from = state.date
            continue
        blind_days = (plant.since - blind_from).days if plant.since and blind_from else 0
        if plant.since and (state.stress != plant.level or blind_days > LONGEST_BLIND_DAYS):
            break
        plant, blind_from = replace(plant, level=state.stress, since=state.date), None
    return plant


def last_resets(db: sqlite3.Connection, until: date) -> dict[str, date]:
    """For each plant that was reset, the last day that belongs to its old life."""
    rows = db.execute(
        "SELECT plant, max(day) FROM resets WHERE day <= ? GROUP BY plant", (str(until),)
    )
    return {plant: date.fromisoformat(day) for plant, day in rows}


def add_reset(db: sqlite3.Connection, plant: str, day: date) -> None:
    db.execute("INSERT OR IGNORE INTO resets VALUES (?, ?)", (str(day), plant))


def ballots_between(
    db: sqlite3.Connection, bundle: str, first: date, last: date
) -> dict[str, dict[date, Ballot]]:
    ballots: dict[str, dict[date, Ballot]] = {}
    for plant, day, body in db.execute(
        "SELECT plant, day, body FROM ballots WHERE day BETWEEN ? AND ? AND bundle = ?",
        (str(first), str(last), bundle),
    ):
        ballots.setdefault(plant, {})[date.fromisoformat(day)] = _ballot(body)
    return ballots


def save_ballot(db: sqlite3.Connection, plant: str, day: date, bundle: str, ballot: Ballot) -> None:
    db.execute(
        "REPLACE INTO ballots VALUES (?, ?, ?, ?)", (str(day), plant, bundle, encode(ballot))
    )


def save_day(db: sqlite3.Connection, result: DayResult, alerts: BenchAlertState) -> None:
    day = str(result.summary.date)
    db.execute("REPLACE INTO days VALUES (?, ?, ?)", (day, encode(result.summary), encode(alerts)))
    save_states(db, result.states)
    save_alerts(db, result.alerts)


def save_states(db: sqlite3.Connection, states: Sequence[State]) -> None:
    days = {day: str(day) for day in {state.date for state in states}}
    rows = [(days[state.date], state.plant, encode(state)) for state in states]
    db.executemany("REPLACE INTO states VALUES (?, ?, ?)", rows)
    db.executemany(
        """INSERT INTO latest SELECT plant, day FROM states WHERE day = ?
           ON CONFLICT DO UPDATE SET day = excluded.day WHERE excluded.day > day""",
        [(day,) for day in days.values()],
    )


def save_summary(db: sqlite3.Connection, summary: Summary) -> None:
    db.execute("UPDATE days SET summary = ? WHERE day = ?", (encode(summary), str(summary.date)))


def save_alerts(db: sqlite3.Connection, alerts: Iterable[Alert]) -> None:
    rows = ((alert.id, str(alert.date), encode(alert)) for alert in alerts)
    db.executemany("INSERT OR IGNORE INTO alerts VALUES (?, ?, ?)", rows)


def forget_after(db: sqlite3.Connection, day: date) -> None:
    # When those days really come, their alerts must not pass for repeats.
    db.execute(
        "DELETE FROM outbox_once WHERE id IN (SELECT id FROM alerts WHERE day > ?)", (str(day),)
    )
    evidence = "looks", "pictures", "features", "ballots", "waterings"
    for table in (*evidence, "estimator", "states", "days", "alerts"):
        db.execute(f"DELETE FROM {table} WHERE day > ?", (str(day),))
    for table in ("resets", "outbox_retained"):
        db.execute(f"UPDATE OR REPLACE {table} SET day = :day WHERE day > :day", {"day": str(day)})
    db.execute("DELETE FROM latest")
    db.execute("INSERT INTO latest SELECT plant, max(day) FROM states GROUP BY plant")
