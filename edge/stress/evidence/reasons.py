"""Findings in a grower's words."""

import math

from edge.observation import Observation
from edge.stress.evidence.growth import Pace
from edge.stress.evidence.watch import USUAL_SPAN_C, Finding

NOTHING_TO_COMPARE = (
    "there is nothing to compare it with: mark well-watered plants as references, "
    "or add wet and dry surfaces or an air sensor"
)
NO_REFERENCE_TODAY = "no other reference plant of its group could be measured that day"
TOO_FEW_DAYS = "its growth cannot be compared with the references' yet; that takes a few days"
COVER_NOT_ITS_OWN = "its growth cannot be measured while it is cut off or touches a neighbour"
TOO_LITTLE_GROWTH = "the references have grown too little lately for thirst to show in growth"
STILL_FLAGGED = "it was thirsty when last measured, and this morning could not show a recovery"


def of_comparison(finding: Finding, seen: Observation) -> str:
    if finding.gauge == "cwsi":
        rise = finding.rise / USUAL_SPAN_C
        said = f"its CWSI is {seen.cwsi:.2f}, {rise:+.2f} from its usual place by the references"
    else:
        said = f"its leaves are {_degrees(finding.rise)} than expected from the references"
    return _qualified(said, finding)


def of_own(finding: Finding, seen: Observation) -> str:
    if finding.gauge == "own cwsi":
        said = f"its CWSI is {seen.cwsi:.2f}, where 0 is the wet surface and 1 the dry one"
    elif finding.status == "unsure":
        return "its first well-watered days are still teaching what is normal for it"
    else:
        said = f"its leaves are {_degrees(finding.rise)} than on its own well-watered days"
    return _qualified(said, finding)


def of_pace(pace: Pace) -> str:
    return (
        f"its cover changed by {math.expm1(pace.grown):+.0%} in {pace.days} days, "
        f"the references' by {math.expm1(pace.expected):+.0%}"
    )


def awaiting(said: str) -> str:
    return f"{said}; another morning will tell if that is thirst"


def _degrees(rise: float) -> str:
    return f"{abs(rise):.1f} °C {'warmer' if rise >= 0 else 'cooler'}"


def _qualified(said: str, finding: Finding) -> str:
    if finding.status == "suspect":
        return awaiting(said)
    if finding.status == "unsure":
        return f"{said}, but the readings scatter too much to tell"
    if finding.status == "well":
        return f"{said}, which is normal"
    return said
