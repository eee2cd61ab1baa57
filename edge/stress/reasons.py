"""An estimate in a grower's words. A figure in a reason is always one of the state's fields."""

from typing import NamedTuple

from edge.core.observation import Observation
from edge.core.verdict import Indices
from edge.stress.signals.anchors import SURFACES
from edge.stress.signals.growth import GROWTH
from edge.stress.signals.of_references import OTHERS, STALL
from edge.stress.signals.signal import WARMTH, Signal


class UnknownCause(NamedTuple):
    reason: str
    next_step: str


_ANOTHER_MORNING = "feel the soil, or wait for another morning"
VOUCH = "water the references, mark them as watered, then reset them"

NOT_SEEN = UnknownCause("nothing was measured on {day}", "wait for the next round")
NO_FRAME = UnknownCause("no plant could be measured", "check the pot and the cameras' view of it")
NO_REFERENCES = UnknownCause(
    "there is nothing to compare it with", "mark some well-watered plants of its kind as references"
)
NO_REFERENCE_TODAY = UnknownCause(
    "no other reference plant of its group could be measured",
    "check that two or more references are in view",
)
FIRST_DAYS = UnknownCause(
    "its first days are still showing what is normal for it", "wait a few days"
)
COVER_NOT_ITS_OWN = UnknownCause(
    "its growth cannot be measured while it is cut off or touches a neighbour",
    "give it more room in the picture",
)
TOO_LITTLE_GROWTH = UnknownCause(
    "the references have grown too little lately for thirst to show in growth", "feel the soil"
)
DULL_MORNING = UnknownCause(
    "it was too early, cool or humid for thirst to show in leaf temperature", _ANOTHER_MORNING
)
WET_LEAVES = UnknownCause(
    "its leaves are as cool as the wet surface, so they are wet", "mist only after the round"
)
STUNTED = UnknownCause(
    "it keeps growing more slowly than the references, though its leaves are not clearly warmer",
    "feel the soil; wet leaves hide thirst, so mist only after the round",
)
TOO_NOISY = UnknownCause("the readings scatter too much for thirst to show", _ANOTHER_MORNING)
NO_WARMTH = UnknownCause(
    "its leaves were warm, and only their temperature can show a recovery",
    "feel the soil, and check the thermal frames",
)
ODD_FLOOR = UnknownCause(
    "the floor beside it is far {} than elsewhere, so its leaf temperature says little",
    "look for a sun patch or a wet floor there",
)
TOO_HOT = UnknownCause(
    "its leaves have been too hot from the start to pass as watered",
    "water it well; if it stays this hot, mark it as watered, then reset it",
)
REFERENCES_WET = UnknownCause(
    "the reference plants are unusually cool, as with wet leaves or a cold morning, so thirst "
    "would not show",
    f"mist only after the round; if the bench has changed for good, {VOUCH}",
)
REFERENCES_DOUBTED = UnknownCause(
    "the reference plants may be short of water themselves",
    f"check the pump and the drippers; if all is wet and this lasts, {VOUCH}",
)
REFERENCES_VOTED_THIRSTY = UnknownCause(
    "the models find the reference plants thirsty, so they prove nothing",
    "check the pump and the references' drippers",
)
LINGERING = "earlier mornings point to thirst, and this one does not rule it out"
UNSETTLED = UnknownCause("the last mornings leave its thirst in doubt", _ANOTHER_MORNING)


def finding(signal: Signal, indices: Indices, seen: Observation, *, thirsty: bool) -> str:
    """What this signal showed."""
    if signal.family == GROWTH:
        share = indices.growth_vs_reference
        if share is None:
            return f"it is {'falling behind' if thirsty else 'keeping up with'} the references"
        if share <= 0:
            return "it has stopped growing"
        return f"it is growing at {share:.0%} of the references' rate"
    if signal.family != WARMTH:
        return signal.phrase
    if not signal.anchor and (above := indices.above_reference_c) is not None:
        side = "warmer" if above >= 0 else "cooler"
        return f"its leaves are {abs(above):.1f} °C {side} than the references"
    if (signal is SURFACES or not signal.anchor) and indices.cwsi is not None:
        return f"its CWSI is {indices.cwsi:.2f}, where 0 is the wet surface and 1 the dry one"
    at = "" if seen.canopy_c is None else f", at {round(seen.canopy_c, 2):.1f} °C,"
    against = f" against {signal.phrase}" if signal.phrase else ""
    return f"its leaves{at} are {'' if thirsty else 'no '}warmer{against} than on its watered days"


def suspicion(found: str) -> UnknownCause:
    return UnknownCause(f"{found}, which may be thirst", _ANOTHER_MORNING)


def dry_references(sign: Signal | None, *, hot: bool) -> str:
    if sign is OTHERS:
        return "the reference plants are clearly warmer than others beside them"
    if hot:
        return "the reference plants are too hot to pass as watered"
    if sign is STALL:
        return "the reference plants have all but stopped growing"
    if sign and sign.phrase:
        return f"the reference plants are far warmer against {sign.phrase} than is normal for them"
    if sign:
        return "the reference plants are far warmer than usual, from thirst or a hot spell"
    return "the reference plants were short of water, and have not been seen to recover"
