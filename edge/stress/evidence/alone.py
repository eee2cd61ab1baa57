"""Canopy temperature with no other plant to go by: against surfaces, the air and its own past.

This judges a lone plant, and it is how the references themselves are seen to dry out.
"""

from collections.abc import Mapping

from edge.observation import Observation
from edge.stress.evidence.noise import Noise, noise_of
from edge.stress.evidence.watch import USUAL_SPAN_C, Gauge, Reading
from edge.stress.indices import evaporative_span_c

LEAST_SPAN_C = 2.5  # below this, a thirsty leaf is hardly warmer than a watered one
COOL_MORNING_C = 22.0
WATERED_CWSI = 0.25
# A watered leaf cools by about this share of the span: Idso's 2 °C for each kPa of VPD.
WATERED_COOLING = 0.6
LEAST_COOLING = 0.45  # below a dry surface, for a first reading to pass as watered
AIR_MARGIN_C = 3.5  # sunshine and the camera's offset lift a leaf above what the air predicts
USUAL_HUMIDITY_PERCENT = 60.0

CWSI = Gauge(0.55, 0.45, least_rise_c=1.2, normal_spread_c=0.7, most_normal_c=2.0)
# The weather is in these readings too: less so where the humidity is known.
WEATHER_KNOWN = Gauge(0.7, 0.55, least_rise_c=1.5)
WEATHER_UNKNOWN = Gauge(0.9, 0.7, least_rise_c=2.0)
OUT_OF_FRAME = Gauge(1.5, 0.7, least_rise_c=2.0)  # the camera's offset does not cancel


def span_c(seen: Observation) -> float | None:
    """How much warmer a leaf that has stopped transpiring is than a wet one, where known."""
    if seen.wet_c is not None and seen.dry_c is not None:
        return seen.dry_c - seen.wet_c
    if seen.air_c is not None and seen.humidity_percent is not None:
        return evaporative_span_c(seen.air_c, min(max(seen.humidity_percent, 0), 100))
    return None


def has_instruments(seen: Observation) -> bool:
    """Without any, a warmer canopy may be only a more humid day."""
    return any(value is not None for value in (seen.cwsi, seen.dry_c, seen.air_c))


def ambient_c(seen: Observation) -> float | None:
    return next((c for c in (seen.air_c, seen.dry_c, seen.surroundings_c) if c is not None), None)


def looks_damp(seen: Observation) -> bool:
    """Cool, and the leaves no different from what is around them."""
    ambient = ambient_c(seen)
    if ambient is None or seen.canopy_c is None:
        return False
    return ambient < COOL_MORNING_C and abs(seen.canopy_c - ambient) < LEAST_SPAN_C


def looks_watered(seen: Observation) -> bool:
    """False if the leaves are too warm for this to be a healthy plant's first reading."""
    ambient = ambient_c(seen)
    if seen.cwsi is not None or seen.canopy_c is None or ambient is None:
        return True
    span = span_c(seen) or evaporative_span_c(ambient, USUAL_HUMIDITY_PERCENT)
    if seen.dry_c is not None:
        return seen.canopy_c < seen.dry_c - LEAST_COOLING * span
    return seen.air_c is None or seen.canopy_c < seen.air_c - WATERED_COOLING * span + AIR_MARGIN_C


def own_readings(seen: Observation, noise: Mapping[str, Noise]) -> dict[str, Reading]:
    values = {}
    if seen.cwsi is not None:
        values["own cwsi"] = CWSI, (seen.cwsi - WATERED_CWSI) * USUAL_SPAN_C
    elif seen.canopy_c is not None:
        span = span_c(seen)
        in_frame = WEATHER_UNKNOWN if span is None else WEATHER_KNOWN
        anchors = (
            ("dry", in_frame, seen.dry_c),
            ("surroundings", in_frame, seen.surroundings_c),
            ("air", OUT_OF_FRAME, seen.air_c),
        )
        for anchor, gauge, celsius in anchors:
            if celsius is not None:
                name = f"own {anchor}" if span is None else f"own {anchor} by humidity"
                values[name] = gauge, seen.canopy_c - celsius + WATERED_COOLING * (span or 0)
    return {
        name: Reading(gauge, value, noise_of(name, gauge, noise))
        for name, (gauge, value) in values.items()
    }
