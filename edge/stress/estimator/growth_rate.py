"""How fast the references grow, which is how much growth thirst has to take away."""

import numpy as np

from edge.stress.estimator.filter import NONE, Filter, Reading
from edge.stress.estimator.morning import Morning, smooth
from edge.stress.looks import Values, first_known, mean_by, robust_weights
from edge.stress.signals.signal import Signal


def growth_rate(morning: Morning, signal: Signal) -> Values:
    """Each group's lately, as a daily change in the logarithm."""
    return morning.state.groups.recall(f"rate {signal.name}")


def latest_growth(morning: Morning, signal: Signal) -> Values:
    """The same since they were last seen; NaN unless they were seen today."""
    return morning.state.groups.recall(f"latest {signal.name}")


def follow_references(
    morning: Morning, plants: Filter, signal: Signal, today: Values, trust: Values
) -> None:
    """Only changes count, so each reference's baseline starts where the references then stand."""
    mean, variance = plants.baseline(signal)
    grown, noise = today - mean[:, NONE], np.full_like(today, signal.first_noise)
    weights = robust_weights(morning.group, grown, morning.groups, trust, noise)
    level = mean_by(morning.group, grown, morning.groups, weights)
    fresh = mean_by(morning.group, today, morning.groups, trust)
    restart = (np.isnan(level) & ~np.isnan(fresh))[morning.group]  # none links today to the past
    mean[restart] = np.where(morning.reference, today - fresh[morning.group], np.nan)[restart, None]
    variance[restart] = mean[restart] * 0 + signal.first_noise**2

    last = morning.state.groups.recall(f"level {signal.name}", 2)
    latest_growth(morning, signal)[:] = -_daily_change(last, level, plants.days)
    smooth(growth_rate(morning, signal), latest_growth(morning, signal))
    _daily_change(last, first_known(level, fresh), 0)


def growth_share(morning: Morning, days: int, signal: Signal, reading: Reading) -> Values:
    """Each plant's growth lately against the references', where they grow enough to tell."""
    memory = morning.state.plants
    lag = memory.recall(f"lag {signal.name}")
    smooth(lag, _daily_change(memory.recall(f"last {signal.name}", 2), reading.value, days))
    rate = growth_rate(morning, signal)[morning.group]
    return np.where(~np.isnan(reading.value) & (rate > reading.noise / 2), 1 - lag / rate, np.nan)


def _daily_change(last: Values, today: Values, days: int) -> Values:
    """`last` holds the latest known value and its age, and is moved on."""
    value, age = last.T
    change = (today - value) / (age + days)
    value[:], age[:] = first_known(today, value), np.where(np.isnan(today), age + days, 0)
    return np.asarray(change)
