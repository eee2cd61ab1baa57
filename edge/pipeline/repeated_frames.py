"""Catches a camera that hands back an old frame: no live sensor repeats itself exactly."""

import dataclasses
import sqlite3
from collections.abc import Iterable

from msgspec.structs import replace

from edge.core.frames import PlantFrames
from edge.core.observation import Observation
from edge.store.database import transaction
from edge.store.evidence import first_seen
from edge.vision.observe import PlantLook


def drop_repeated_frames(
    db: sqlite3.Connection, view: str, looks: Iterable[PlantLook]
) -> list[PlantLook]:
    """The looks, less what came from a frame seen before. Call it in the order they were taken."""
    with transaction(db):
        return [_checked(db, view, look) for look in looks]


def _checked(db: sqlite3.Connection, view: str, look: PlantLook) -> PlantLook:
    seen = look.observation

    def repeated(digest: str | None, frame: str) -> str | None:
        if digest is None:
            return None
        first_view, first_taken = first_seen(db, digest, view, seen.taken)
        if first_taken == seen.taken.isoformat():
            return None  # the same moment again, or a copy under another name
        return (
            f"the {frame} is an exact repeat of {first_view}'s on {first_taken[:10]} "
            "(a frozen camera or a copied file)"
        )

    old_photo = repeated(seen.photo_digest, "photo")
    old_thermal = repeated(seen.thermal_digest, "thermal frame")
    if not (old_photo or old_thermal):
        return look
    bare = Observation(
        plant=seen.plant,
        taken=seen.taken,
        photo_problem=old_photo or seen.photo_problem,
        thermal_problem=old_thermal,
        air_c=seen.air_c,
        humidity_percent=seen.humidity_percent,
    )
    if old_photo:  # the thermal mask came from that photo, so the temperatures go too
        return PlantLook(bare, PlantFrames())
    return PlantLook(
        replace(bare, flags=seen.flags, cover=seen.cover, colour=seen.colour),
        dataclasses.replace(look.frames, thermal=None, thermal_mask=None),
    )
