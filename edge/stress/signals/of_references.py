"""Signals of the references as a whole. They can put the references in doubt, but flag no plant."""

from edge.stress import constants as c
from edge.stress.signals.signal import Signal

# The weather moves this as much as thirst does.
BARE = Signal(
    name="bare",
    family="bare",
    measure=lambda looks: looks.canopy,
    first_noise=2 * c.FIRST_ANCHOR_NOISE_C,
    least_noise=2 * c.LEAST_ANCHOR_NOISE_C,
    wander=c.ANCHOR_WANDER,
)
# These two are worked out from the plants' readings.
OTHERS = Signal(name="others", family="others", baseline_sd=c.OTHERS_SD_C)
STALL = Signal(
    name="stall",
    family="stall",
    first_noise=2 * c.LEAST_STALL_NOISE,
    least_noise=c.LEAST_STALL_NOISE,
    baseline_sd=c.LEAST_STALL_NOISE,
)
