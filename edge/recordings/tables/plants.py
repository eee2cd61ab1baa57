"""The plants that tables name, with their groups and which of them are references."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from edge.config.scene import MAX_PLANTS, Plant
from edge.core.words import some
from edge.recordings.spreadsheet import line_error


class Place(NamedTuple):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path.name}, line {self.line}"


class TablePlants:
    """An empty cell says nothing, so a plant's group may be given on one row alone."""

    def __init__(self) -> None:
        self.names: set[str] = set()
        self.rows: set[tuple[str, str | None, bool | None]] = set()  # those checked already
        self.changed: set[str] = set()  # were references for only a part of an export
        self._groups: dict[str, tuple[str, Place]] = {}
        self._any_case: set[str] = set()  # groups that one plant's rows spell in two ways
        self._references: dict[str, tuple[bool, Place, date]] = {}

    def add(self, name: str, group: str | None, place: Place) -> None:
        self.names.add(name)
        if len(self.names) > MAX_PLANTS:
            raise line_error(
                *place,
                f"one rig may have {MAX_PLANTS:,} plants at most: split the table, "
                "or check that 'plant' names a plant and not a picture",
            )
        if group:
            first, where = self._groups.setdefault(name, (group, place))
            if first.casefold() != group.casefold():
                raise line_error(
                    *place,
                    f"{name!r} is in the group {group!r} here but in {first!r} in {where}; "
                    "give a plant one group, and each plant its own name",
                )
            if first != group:
                self._any_case.add(group.casefold())

    def mark(self, name: str, reference: bool, place: Place, day: date, may_change: bool) -> None:
        first, where, since = self._references.setdefault(name, (reference, place, day))
        if first != reference:
            if not may_change:
                raise line_error(
                    *place,
                    f"reference is {str(reference).lower()} for {name!r} here but "
                    f"{str(first).lower()} in {where}; give all its rows the same",
                )
            self.changed.add(name)
        if day > since:
            self._references[name] = reference, place, day

    def over(self, earlier: Mapping[str, Plant]) -> dict[str, Plant]:
        """What the tables leave unsaid stays as `earlier` has it."""
        plants = dict(earlier)
        rarest_first = Counter(group for group, _ in self._groups.values()).most_common()[::-1]
        usual = {g.casefold(): g for g, _ in rarest_first if g.casefold() in self._any_case}
        for name in self.names:
            plant = plants.get(name) or Plant(id=name)
            group = self._groups.get(name, (plant.group,))[0]
            group = usual.get(group.casefold(), group)
            reference = self._references.get(name, (plant.reference,))[0]
            plants[name] = replace(plant, group=group, reference=reference)
        return plants


def join_spellings(plants: dict[str, Plant], references: Collection[str]) -> list[str]:
    """Joins groups such as Basil and basil, and returns a note on each.

    AA and aa may be two genotypes, so a group with references of its own stays apart.
    """
    led = {plant.group for plant in plants.values() if plant.reference or plant.id in references}
    spellings = {group.casefold(): group for group in sorted(led)}
    notes = []
    for name, plant in plants.items():
        if plant.group not in led and (group := spellings.get(plant.group.casefold())):
            plants[name] = replace(plant, group=group)
            notes.append(f"The group {plant.group!r} is taken to be {group!r}.")
    return notes


def case_clash_notes(names: Collection[str]) -> list[str]:
    spellings: dict[str, list[str]] = {}
    for name in sorted(names):
        spellings.setdefault(name.casefold(), []).append(name)
    alike = [" and ".join(own) for own in spellings.values() if len(own) > 1]
    return [f"Names that differ in case are different plants: {some(alike, 4)}."] if alike else []
