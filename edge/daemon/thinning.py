"""Keeps the frames of a view's best look of the day, and of its other looks the measurements."""

import sqlite3
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from edge.config.rig import Schedule
from edge.config.scene import Plant
from edge.recordings.archive.frames import ArchivedShot
from edge.recordings.archive.measured_looks import VERSION, MeasuredLook, MeasuredLooks, write_looks
from edge.store import history


def thin(
    folder: Path,
    db: sqlite3.Connection,
    schedule: Schedule,
    plants: Sequence[Plant],
    day: date,
    *,
    remove: bool = True,
) -> None:
    """Bring one view's day in the archive into line with the store. Safe to interrupt and repeat.

    Only frames of scheduled looks are removed, and only once their measurements are on the disk.
    """
    view = plants[0].view_name
    stored = [history.ranked_looks(db, plant.id, day) for plant in plants]
    merits: Counter[datetime] = Counter()
    for seen, merit in (look for own in stored for look in own):
        merits[seen.taken] += merit
    if not merits:
        return
    shots = {taken: ArchivedShot(folder, view, taken) for taken in merits}
    whole = {taken for taken, shot in shots.items() if shot.is_whole}
    surplus = {taken for taken, shot in shots.items() if remove and shot.is_scheduled}
    surplus -= set(sorted(surplus & whole, key=lambda taken: (merits[taken], taken))[-1:])

    measured = [
        MeasuredLook(seen, history.features(db, seen.plant, day) if seen is own[-1][0] else None)
        for own in stored
        for seen, _ in own
        if seen.taken in surplus or seen.taken not in whole
    ]
    write_looks(folder, MeasuredLooks(VERSION, view, day, (schedule.start, schedule.end), measured))
    for taken in surplus:
        shots[taken].remove()
