"""Takes tables of measurements into the pipeline. Safe to repeat."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date, datetime, timedelta

from msgspec.json import encode
from msgspec.structs import astuple, force_setattr, replace

from edge import __version__
from edge.config.scene import MAX_PLANTS, Plant
from edge.core.errors import InputError
from edge.core.observation import Observation
from edge.core.words import counted
from edge.pipeline.pipeline import Pipeline
from edge.recordings.files import printable
from edge.recordings.tables.plants import join_spellings
from edge.recordings.tables.reader import Tables
from edge.store import evidence, history, ingested, key_value, waterings
from edge.store.database import transaction
from edge.store.ingested import LookKey, TableDay

# A row is stored just after its second, so that it overwrites no frame and no replicate.
_TICK = timedelta(microseconds=1)


def list_plants(pipeline: Pipeline, tables: Tables, found: Mapping[str, Plant]) -> list[str]:
    """Add the plants of these and earlier tables to the pipeline's config. Returns notes."""
    db, config = pipeline.db, pipeline.config
    listed = _table_plants(pipeline, tables)
    if not listed:
        return []
    # A list leaves out whatever it does not name, so it must name the frames' plants too.
    plants = {plant.id: plant for plant in config.plants} or {
        name: Plant(id=name) for name in (*history.plants(db), *found)
    }
    for name, plant in listed.items():
        own = plants.get(name, plant)
        reference = plant.reference or own.reference
        plants[name] = replace(own, group=plant.group or own.group, reference=reference)
    if len(plants) > MAX_PLANTS:
        raise InputError(
            f"these make {len(plants):,} plants, and one rig may have {MAX_PLANTS:,} at most: "
            "give them a config of their own"
        )
    notes = join_spellings(plants, pipeline.references)
    pipeline.config = replace(config, plants=tuple(plants[name] for name in sorted(plants)))
    return notes


def ingest_tables(pipeline: Pipeline, tables: Tables, step: Callable[[], None]) -> list[str]:
    """Store every day that is new or has changed, all in one transaction. Returns notes."""
    if not tables.sheets:
        return []
    db = pipeline.db
    bundle = pipeline.bundle.id if pipeline.bundle else None
    parts = __version__, bundle, sorted(pipeline.references), pipeline.config
    settings = hashlib.sha256(encode(parts)).hexdigest()
    # A file that now holds wholly other plants was reused, not corrected.
    reread = {
        printable(path): span
        for path, span in tables.spans.items()
        if not tables.plants.names.isdisjoint(ingested.table_plants(db, printable(path), *span))
    }
    days = tables.days.union(*(ingested.table_days(db, name, *reread[name]) for name in reread))
    replaced, dropped = 0, set[str]()
    with transaction(db):
        key_value.TABLE_PLANTS.put(db, list(_table_plants(pipeline, tables).values()))
        waterings.add(db, tables.waterings)
        for day in sorted(days):
            count, plants = _ingest_day(pipeline, tables, day, reread, settings)
            replaced, dropped = replaced + count, dropped | plants
            step()
        if gone := ingested.forget_unseen(db, dropped - tables.plants.names):
            kept = tuple(plant for plant in pipeline.config.plants if plant.id not in gone)
            pipeline.config = replace(pipeline.config, plants=kept)
    if not replaced:
        return []
    return [
        f"Replaced {counted(replaced, 'look')} that another table gave for the same plant, time "
        "and columns. To count both tables, give them in one command."
    ]


def days_to_judge(pipeline: Pipeline, tables: Tables) -> list[date]:
    """With the days whose rows are all empty: their plants are unknown."""
    days = pipeline.unjudged_days()
    return sorted({*days, *(day for day in tables.days if days and day > days[0])})


def _table_plants(pipeline: Pipeline, tables: Tables) -> dict[str, Plant]:
    earlier = key_value.TABLE_PLANTS.get(pipeline.db) or ()
    return tables.plants.over({plant.id: plant for plant in earlier})


def _ingest_day(
    pipeline: Pipeline, tables: Tables, day: date, reread: Collection[str], settings: str
) -> tuple[int, set[str]]:
    """Returns how many looks of other tables were replaced, and the plants that lost a look."""
    db, schedule = pipeline.db, pipeline.config.schedule
    rows = {
        printable(path): tables.looks(path, day)
        for path, (first, last) in sorted(tables.spans.items())
        if first <= day <= last
    }
    stored = {(seen.plant, seen.taken): seen for seen in history.looks_on(db, day)}
    records = ingested.tables_on(db, day)
    from_tables = {key for each in records.values() for key in each.keys} & stored.keys()
    corrected = from_tables.intersection(
        key for table in reread if table in rows and table in records for key in records[table].keys
    )
    others = {key: stored[key] for key in from_tables - corrected}
    signatures = {_signature(seen) for own in rows.values() for seen in own} if others else set()
    replaced = {key for key, seen in others.items() if _signature(seen) in signatures}
    withdrawn = corrected | replaced

    # The export of frames that are stored already must not count beside them.
    from_frames = {_signature(seen) for key, seen in stored.items() if key not in from_tables}
    taken, keys = stored.keys() - withdrawn, {}
    looks: list[tuple[Observation, int]] = []
    for table, own in _without_copies(rows).items():
        own = [seen for seen in own if _signature(seen) not in from_frames] if from_frames else own
        merits = [seen.merit(schedule.start, schedule.end)[0] for seen in own]
        keys[table] = _make_times_unique(own, taken)
        looks += zip(own, merits, strict=True)

    if len(looks) != len(withdrawn) or any(stored.get((s.plant, s.taken)) != s for s, _ in looks):
        ingested.remove_looks(db, withdrawn)
        evidence.keep_looks(db, looks)
        evidence.mark_unjudged(db, day)
    for table in {*rows, *records}:
        before = records.get(table, TableDay())
        left = [key for key in before.keys if key in stored and key not in withdrawn]
        now = TableDay(settings if table in rows else before.settings, left + keys.get(table, []))
        if now != before and (day in tables.days or table in records):
            ingested.mark_table(db, table, day, now)
        if now.settings != before.settings and day in tables.days:
            evidence.mark_unjudged(db, day)
    same = {encode(_at_its_second(seen)) for seen, _ in looks} if replaced else set()
    lost = sum(encode(_at_its_second(stored[key])) not in same for key in replaced)
    return lost, {plant for plant, _ in corrected}


def _without_copies(rows: Mapping[str, list[Observation]]) -> dict[str, list[Observation]]:
    """Equal rows of one table are replicates. In two tables they are one look, copied."""
    kept, earlier = {}, Counter[Observation]()
    for table, own in rows.items():
        # In an order that does not depend on the rows', so that neither do the verdicts.
        own = sorted(own, key=encode)
        if len(rows) > 1:
            counts = Counter(own)
            own, earlier = list((counts - earlier).elements()), earlier | counts
            own = [replace(seen) for seen in own]
        kept[table] = own
    return kept


def _make_times_unique(looks: Iterable[Observation], taken: set[LookKey]) -> list[LookKey]:
    """Move each look to the first free microsecond after its time."""
    keys = []
    last: dict[LookKey, datetime] = {}
    for seen in looks:
        moment = seen.plant, seen.taken
        free = last.get(moment, seen.taken) + _TICK
        while (key := (seen.plant, free)) in taken:
            free += _TICK
        last[moment] = free
        force_setattr(seen, "taken", free)
        keys.append(key)
    taken.update(keys)
    return keys


def _at_its_second(seen: Observation) -> Observation:
    return replace(seen, taken=seen.taken.replace(microsecond=0))


def _signature(seen: Observation) -> Collection[object]:
    """Its plant and second, and which things were measured."""
    bare = replace(seen, thermal_digest=None, photo_digest=None, treatment=None)
    return seen.plant, seen.taken.replace(microsecond=0), *(v is None for v in astuple(bare))
