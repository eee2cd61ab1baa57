"""One group's thermal evidence: whether there is contrast, and which references to trust."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from statistics import median

from msgspec import Struct, structs

from edge.observation import Observation
from edge.stress.evidence import alone
from edge.stress.evidence.compared import against_references
from edge.stress.evidence.noise import Noise, learned_noise
from edge.stress.evidence.watch import Finding, Reading, Watch, follow

COLD_SNAP_C = 5.0  # so much cooler than usual, and a warm-looking canopy is the weather's doing
NEW_SEASON_DAYS = 7  # a cold snap that lasts longer is the new normal
SOUND_RISE_C = 1.2
SPRAYED_C = 3.0
CLEARLY_APART_C = 2.5
NO_CONTRAST = "the morning was too cool or humid for thirst to show in leaf temperature"
NEVER_WATERED = (
    "its leaves have been too warm from the start to learn what is normal; water it well"
)


class WarmthMemory(Struct, frozen=True, array_like=True):
    compared: Watch = Watch()
    own: Watch = Watch()
    ambient_c: float | None = None  # on the days that taught `own`


@dataclass
class Warmth:
    """A plant is in `compared`, else in `own`, else in `obstacles`, or has no thermal evidence."""

    memory: dict[str, WarmthMemory]
    noise: dict[str, Noise]
    compared: dict[str, Finding] = field(default_factory=dict)
    above_reference_c: dict[str, float] = field(default_factory=dict)
    own: dict[str, Finding] = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)
    references_dry: str | None = None


def weigh_warmth(
    day: date,
    today: Mapping[str, Observation],
    references: Collection[str],
    memory: Mapping[str, WarmthMemory],
    noise: Mapping[str, Noise],
) -> Warmth:
    warmth = Warmth(dict(memory), dict(noise))
    usable = _with_contrast({p: s for p, s in today.items() if s.has_thermal}, references, warmth)
    _follow_own(day, usable, references, warmth)
    present = [plant for plant in references if today[plant].has_thermal]
    trusted = [plant for plant in _trusted(present, warmth) if plant in usable]
    if present and not trusted:
        doubt = warmth.references_dry or warmth.obstacles.get(present[0])
        for plant in usable:
            warmth.obstacles.setdefault(plant, doubt or "the reference plants look warm themselves")
        return warmth

    watches = {plant: warmth.memory[plant].compared for plant in usable}
    readings = against_references(usable, trusted, watches, noise)
    others = [own for plant, own in readings.items() if plant not in references]
    if cooler := _cooler_than_references(others):
        warmth.references_dry = (
            f"the reference plants are {cooler:.1f} °C warmer than most others; check their water"
        )
        warmth.obstacles |= dict.fromkeys(usable, warmth.references_dry)
        return warmth
    changes = ((watches[plant], own) for plant, own in readings.items())
    warmth.noise = learned_noise(warmth.noise, changes, most_weight=10)
    for plant, own in readings.items():
        watch, finding = follow(watches[plant], own, day, alone.span_c(usable[plant]))
        warmth.memory[plant] = structs.replace(warmth.memory[plant], compared=watch)
        warmth.compared[plant] = finding
        if finding.gauge != "cwsi":
            warmth.above_reference_c[plant] = own[finding.gauge].celsius
    return warmth


def _with_contrast(
    today: Mapping[str, Observation], references: Collection[str], warmth: Warmth
) -> dict[str, Observation]:
    # With no instrument to ask, the leaves must tell. One plant that stands out proves contrast.
    witnesses = [today[plant] for plant in references if plant in today] or list(today.values())
    damp = 2 * sum(map(alone.looks_damp, witnesses)) > len(witnesses) and not any(
        seen.canopy_c is not None
        and seen.surroundings_c is not None
        and seen.canopy_c - seen.surroundings_c > CLEARLY_APART_C
        for seen in today.values()
    )
    usable = {}
    for plant, seen in today.items():
        span = alone.span_c(seen)
        if span is not None and span < alone.LEAST_SPAN_C:
            warmth.obstacles[plant] = f"{NO_CONTRAST} (wet and dry differ by {span:.1f} °C)"
        elif span is None and damp:
            warmth.obstacles[plant] = NO_CONTRAST
        else:
            usable[plant] = seen
    return usable


def _follow_own(
    day: date, today: Mapping[str, Observation], references: Collection[str], warmth: Warmth
) -> None:
    changes = []
    for plant, seen in today.items():
        readings = alone.own_readings(seen, warmth.noise)
        if not readings or not (plant in references or alone.has_instruments(seen)):
            continue
        memory, span, ambient = warmth.memory[plant], alone.span_c(seen), alone.ambient_c(seen)
        usual = memory.ambient_c
        cold = span is None and ambient is not None and ambient < (usual or ambient) - COLD_SNAP_C
        if cold and not memory.own.level and memory.own.age(day) > NEW_SEASON_DAYS:
            memory, usual, cold = WarmthMemory(memory.compared), None, False
        watch, finding = follow(memory.own, readings, day, span)
        if cold and finding.status != "well":
            warmth.obstacles[plant] = NO_CONTRAST
            continue
        if finding.status == "unsure" and not watch.level and not alone.looks_watered(seen):
            warmth.memory[plant] = WarmthMemory(memory.compared)
            warmth.obstacles[plant] = NEVER_WATERED
            continue
        if ambient is not None and not watch.level:
            usual = round(ambient if usual is None else usual + 0.15 * (ambient - usual), 2)
        changes.append((memory.own, readings))
        warmth.memory[plant] = WarmthMemory(memory.compared, watch, usual)
        warmth.own[plant] = finding
    # All plants share the day's weather, so many plants say little more about it than one.
    warmth.noise = learned_noise(warmth.noise, changes, most_weight=1)


def _trusted(references: list[str], warmth: Warmth) -> list[str]:
    """The references that can stand for a well-watered plant today."""
    own = {plant: warmth.own[plant] for plant in references if plant in warmth.own}
    watches = {plant: warmth.memory[plant].own for plant in references}
    dry = [watch.rise for watch in watches.values() if watch.level]
    warm = {p for p in references if watches[p].level or (p in own and own[p].status == "suspect")}
    if 2 * len(warm) < len(references):
        chilled = sum(warmth.obstacles.get(plant) == NO_CONTRAST for plant in references)
        sound = [] if 2 * chilled > len(references) else [p for p in references if p not in warm]
    else:  # the rest may be only a day behind, so they must be clearly cool, and more than one
        limit = max(SOUND_RISE_C, median(dry or [0]) / 3)
        sound = [p for p in own if p not in warm and own[p].rise < limit]
        if len(sound) < min(2, len(references) / 2) or 3 * len(sound) < len(references):
            sound = []
    if dry and not sound and 2 * len(dry) >= len(references):
        warmth.references_dry = (
            f"the reference plants are {median(dry):.1f} °C warmer than is normal for them; "
            "check the pump, or reset them if new shading or humid weather is the cause"
        )
    sound = [plant for plant in sound if not warmth.memory[plant].compared.level]
    # One that is suddenly far cooler than its normal, while another is not, has wet leaves.
    return [p for p in sound if p not in own or own[p].rise > -SPRAYED_C] or sound


def _cooler_than_references(others: list[dict[str, Reading]]) -> float | None:
    """By how much most other plants are cooler than the references, if clearly so."""
    surest = [min(own.values(), key=lambda r: r.noise**2 + r.doubt**2) for own in others]
    cooler = [
        -r.celsius for r in surest if -r.celsius > max(CLEARLY_APART_C, 3 * r.noise + r.doubt)
    ]
    return median(cooler) if len(cooler) > max(len(others) / 2, 1) else None
