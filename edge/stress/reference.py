"""The reference method: verdicts with no training, from warmth and growth."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from msgspec import Struct, structs

from edge.observation import Observation, rounded
from edge.scene import Plant
from edge.stress import indices
from edge.stress.evidence import alone, reasons
from edge.stress.evidence.growth import SHORT, SUSPECT_SPREADS, Growth, GrowthMemory, weigh_growth
from edge.stress.evidence.noise import Noise
from edge.stress.evidence.stall import Stall, find_stall
from edge.stress.evidence.warmth import Warmth, WarmthMemory, weigh_warmth
from edge.stress.evidence.watch import STALE_DAYS, Finding
from edge.verdict import LEVELS, Indices, Verdict

FORGOTTEN_DAYS = 60  # a pot unseen for so long holds another plant
WILTING_SPREADS = 4.5  # for growth to overrule cool leaves


class PlantMemory(Struct, frozen=True, array_like=True):
    day: date
    warmth: WarmthMemory = WarmthMemory()
    growth: GrowthMemory = GrowthMemory()


class GroupMemory(Struct, frozen=True):
    noise: dict[str, Noise] = {}  # by measure
    stall: Stall | None = None


class BenchMemory(Struct):
    version: int = 1
    plants: dict[str, PlantMemory] = {}
    groups: dict[str, GroupMemory] = {}


@dataclass(frozen=True)
class BenchJudgement:
    verdicts: dict[str, Verdict]
    memory: BenchMemory
    references_dry: str | None


def judge_bench(
    day: date, plants: Mapping[str, Plant], today: Mapping[str, Observation], memory: BenchMemory
) -> BenchJudgement:
    """Judge every plant in `today`. The memory is that of the days before; it is not changed."""
    kept = {p: own for p, own in memory.plants.items() if (day - own.day).days < FORGOTTEN_DAYS}
    groups: dict[str, dict[str, Observation]] = {plant.group: {} for plant in plants.values()}
    for name, seen in today.items():
        groups[plants[name].group][name] = seen
    with_references = {plant.group for plant in plants.values() if plant.reference}

    verdicts, learned, warnings = {}, {}, []
    for group, members in groups.items():
        references = dict.fromkeys(name for name in members if plants[name].reference)
        past = {name: kept.get(name) or PlantMemory(day) for name in members}
        known = memory.groups.get(group, GroupMemory())
        warmth = weigh_warmth(
            day, members, references, {p: past[p].warmth for p in past}, known.noise
        )
        sound = [name for name in references if not warmth.memory[name].compared.level]
        growth = weigh_growth(day, members, sound, {p: past[p].growth for p in past}, warmth.noise)

        # References that stop growing with their leaves as cool as ever are not short of water.
        vouched = any(name in warmth.own and warmth.own[name].status == "well" for name in sound)
        stall = find_stall(
            day, map(growth.memory.__getitem__, sound), growth.noise[SHORT].spread, known.stall
        )
        stall = None if vouched else stall
        learned[group] = GroupMemory(growth.noise, stall)
        dry = warmth.references_dry or (str(stall) if stall else None)
        if dry:
            warnings.append(f"in group {group}, {dry}" if group else dry)
        for name, seen in members.items():
            verdict = _verdict(seen, warmth, growth, group in with_references)
            if dry and verdict.stress in ("none", "unknown"):
                verdict = _unknown(dry)
            verdicts[name] = structs.replace(verdict, indices=_indices(seen, warmth, growth))
            kept[name] = _remembered(day, past[name], warmth.memory[name], growth.memory[name])
    memory = BenchMemory(plants=kept, groups=learned)
    return BenchJudgement({p: verdicts[p] for p in today}, memory, "; ".join(warnings) or None)


def _verdict(seen: Observation, warmth: Warmth, growth: Growth, has_references: bool) -> Verdict:
    """Warmth answers within a day or two and growth much later, so warmth leads."""
    name, memory = seen.plant, warmth.memory[seen.plant]
    by_growth = _by_growth(seen, growth)
    if finding := warmth.compared.get(name):
        verdict = _by_warmth(finding, reasons.of_comparison(finding, seen))
    elif (finding := warmth.own.get(name)) and alone.has_instruments(seen):
        verdict = _by_warmth(finding, reasons.of_own(finding, seen))
    elif by_growth.stress in LEVELS[1:]:
        verdict = by_growth
    elif name in warmth.obstacles:
        verdict = _unknown(warmth.obstacles[name])
    elif not seen.has_thermal and not seen.has_photo:
        verdict = _unknown("; ".join(seen.problems) or "no plant could be measured")
    elif not has_references:
        verdict = _unknown(reasons.NOTHING_TO_COMPARE)
    elif seen.has_thermal and name not in growth.paces:
        verdict = _unknown(reasons.NO_REFERENCE_TODAY)
    elif seen.thermal_problem and by_growth.stress == "unknown":
        verdict = _unknown(f"{seen.thermal_problem}; {by_growth.reason}")
    else:
        verdict = by_growth

    # Only the evidence that flagged a plant can clear it or lower its level.
    awaited = seen.thermal_problem or memory.compared.age(seen.day) <= STALE_DAYS
    held = memory.compared.level if awaited else 0
    if verdict.stress != "unknown" and LEVELS.index(verdict.stress) < held:
        if verdict.stress == "none":
            return _unknown(reasons.STILL_FLAGGED)
        return structs.replace(verdict, stress=LEVELS[held])
    short = growth.paces.get(name, {}).get(SHORT)
    wilting = short and short.lag > WILTING_SPREADS and by_growth.stress in LEVELS[2:]
    if wilting and verdict.stress in ("none", "unknown"):
        reason = (
            f"{by_growth.reason}, though its leaves are not clearly warm (pruning does this too)"
        )
        return _judged(1, reason, by_growth.days)
    return verdict


def _by_warmth(finding: Finding, reason: str) -> Verdict:
    if finding.status in ("suspect", "unsure"):
        return _unknown(reason)
    return _judged(finding.level, reason, finding.days)


def _by_growth(seen: Observation, growth: Growth) -> Verdict:
    paces = growth.paces.get(seen.plant, {}).values()
    if not paces:
        return _unknown(reasons.COVER_NOT_ITS_OWN if seen.flags else reasons.TOO_FEW_DAYS)
    slowest = max(paces, key=lambda pace: pace.lag)
    if level := growth.memory[seen.plant].level:
        return _judged(level, reasons.of_pace(slowest), slowest.days)
    if slowest.lag > SUSPECT_SPREADS:
        return _unknown(reasons.awaiting(reasons.of_pace(slowest)))
    visible = next((pace for pace in paces if pace.is_visible), None)
    if not visible:
        return _unknown(reasons.TOO_LITTLE_GROWTH)
    return _judged(0, f"{reasons.of_pace(visible)}, which is normal", visible.days)


def _judged(level: int, reason: str, days: int) -> Verdict:
    return Verdict(stress=LEVELS[level], reason=reason, method="reference", days=days)


def _unknown(reason: str) -> Verdict:
    return Verdict(stress="unknown", reason=reason)


def _remembered(
    day: date, past: PlantMemory, warmth: WarmthMemory, growth: GrowthMemory
) -> PlantMemory:
    # Growth that was lost to a thirst now over must not raise the alarm again.
    recovered = past.warmth.compared.level and not warmth.compared.level
    return PlantMemory(day, warmth, GrowthMemory() if recovered else growth)


def _indices(seen: Observation, warmth: Warmth, growth: Growth) -> Indices:
    span, air, humidity = alone.span_c(seen), seen.air_c, seen.humidity_percent
    cwsi = seen.cwsi if span is None or span >= alone.LEAST_SPAN_C else None
    pace = next((p for p in growth.paces.get(seen.plant, {}).values() if p.is_visible), None)
    vpd = None if air is None or humidity is None else indices.vpd_kpa(air, humidity)
    return Indices(
        above_reference_c=rounded(warmth.above_reference_c.get(seen.plant), 2),
        growth_vs_reference=rounded(pace.grown / pace.expected if pace else None, 2),
        cwsi=rounded(cwsi, 2),
        ig=rounded(None if cwsi is None else indices.conductance_index(cwsi), 2),
        vpd_kpa=rounded(vpd, 2),
    )
