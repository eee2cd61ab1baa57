"""Canopy temperature against the reference plants of the same group and morning."""

import math
from collections.abc import Collection, Mapping

from edge.observation import Observation
from edge.stress.evidence.noise import Noise, noise_of
from edge.stress.evidence.trend import Trend
from edge.stress.evidence.watch import USUAL_SPAN_C, Gauge, Reading, Watch

# Taking off something in the same frame cancels the camera's offset, clouds and most of the drift.
IN_FRAME = Gauge(0.7, 0.45, least_rise_c=1.1, normal_spread_c=0.75, most_normal_c=2.0)
BARE = Gauge(1.0, 0.45, least_rise_c=1.1, normal_spread_c=0.75, most_normal_c=2.0)
DRIFT_C_PER_HOUR = {IN_FRAME: 0.25, BARE: 1.5}
GAUGES = {"dry": IN_FRAME, "surroundings": IN_FRAME, "canopy": BARE, "cwsi": IN_FRAME}


def gauged(seen: Observation) -> dict[str, float]:
    if seen.canopy_c is None:
        return {} if seen.cwsi is None else {"cwsi": seen.cwsi * USUAL_SPAN_C}
    anchors = {"dry": seen.dry_c, "surroundings": seen.surroundings_c, "canopy": 0.0}
    return {name: seen.canopy_c - anchor for name, anchor in anchors.items() if anchor is not None}


def against_references(
    today: Mapping[str, Observation],
    references: Collection[str],
    watches: Mapping[str, Watch],
    noise: Mapping[str, Noise],
) -> dict[str, dict[str, Reading]]:
    """Each plant's readings by gauge. A reference is compared with the other references."""
    values = {plant: gauged(seen) for plant, seen in today.items()}
    hours = {
        plant: seen.taken.hour + seen.taken.minute / 60 + seen.taken.second / 3600
        for plant, seen in today.items()
    }
    readings: dict[str, dict[str, Reading]] = {}
    for name, gauge in GAUGES.items():
        spread = noise_of(name, gauge, noise)
        points = {}
        for plant in references:
            if name in values[plant]:
                track = watches[plant].tracks.get(name)
                normal = track.normal(gauge, spread)[0] if track else 0.0
                points[plant] = hours[plant], values[plant][name] - normal
        trend = Trend(points, spread, DRIFT_C_PER_HOUR[gauge])
        for plant, own in values.items():
            if name in own and (fit := trend.expected(hours[plant], without=plant)):
                noisy = math.hypot(spread, fit.level_doubt)
                reading = Reading(gauge, own[name] - fit.value, noisy, fit.slope_doubt)
                readings.setdefault(plant, {})[name] = reading
    return readings
