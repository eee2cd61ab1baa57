"""Every constant of the estimator, with its unit and its source.

fitted     searched on the real trials; `python -m benchmarks.trials --fit` leaves each out in turn
trials     set with all the real trials in view
simulator  set on simulated benches with seeds below 300
choice     a judgement that no data decided
"""

# Chances, for one day.
THIRSTY_AT_FIRST = 0.05  # on a plant's first morning; choice
ONSET = 0.035  # of thirst; fitted
SUDDEN = 0.4  # that a change skips a level; simulator
WORSENING = 0.06  # by a level; trials
EASING = 0.03  # by a level; simulator
RECOVERY = 0.007  # until the plant is flagged; trials
RECOVERY_ONCE_FLAGGED = 0.2  # by a step: to mild, or from mild to none; trials
RECOVERY_ONCE_EASED = 0.9  # from mild, having been worse; simulator
REFERENCES_ONSET = 0.01  # that they dry out together; simulator
REFERENCES_WETTING = 0.005  # that their leaves are wet; simulator
REFERENCES_RECOVERY = 0.1  # from either; simulator

# Cuts on the probability of thirst.
FLAG_ABOVE = 0.92  # fitted
KEEP_FLAG_ABOVE = 0.45  # trials
CLEAR_BELOW = 0.14  # fitted
DOUBT_REFERENCES_ABOVE = 0.15  # simulator
SUSPECT_MORNINGS = 3  # of doubt in a row, which are a fault however unsure; choice
WET_ABOVE = 0.4  # that the references' leaves are wet; simulator
CLEAR_ODDS = 3.0  # how much likelier a thing must be to count as clearly so; choice
LEAST_VISIBILITY = 0.6  # standard deviations that mild thirst would show by; trials
STUNTED_ABOVE = 1.3  # the logarithm of growth's odds for thirst, which bars none; simulator
SLOW_GROWTH_STEP = 0.5  # the most that one day moves it by; simulator
SLOW_GROWTH_KEPT = 0.97  # the share of it that is left the next day; choice

# What thirst does.
LEVEL_WARMTH = (0.0, 1.1, 2.1, 3.3)  # times the unit below; simulator
MILD_WARMTH_C = 3.6  # °C; the unit is the geometric mean of this and the noise; fitted
MOST_MILD_WARMTH_C = 1.5  # °C; beyond this a noisy bench is blind, not content with less; trials
WARMTH_CV = (0.2, 0.4)  # shares of the effect, below and above it; trials
DULL_SHARE = 0.03  # of mornings on which thirst does not show; trials
WET_LEAF_C = -2.5  # °C; a wet leaf against a transpiring one; simulator
LEVEL_GROWTH_LOSS = (0.0, 0.3, 0.6, 1.2)  # shares of the references' growth; trials
GROWTH_CV = 0.4  # share of the loss; trials
VIGOUR_SD = 0.5  # days; times the growth rate squared, as seedlings differ most; fitted
AGEING_CV = 0.35  # share of the references' growth that age may take in a few days; trials
LEVEL_WILTING = (0.0, 0.0, 0.01, 0.04)  # share of its size, each day; trials
LEVEL_YELLOWING = (0.0, 0.0, 0.4, 1.5)  # degrees of hue a day; trials
LEVEL_LOOSENING = (0.0, 0.0, 0.01, 0.04)  # solidity a day; trials

# How much a look can show, from 0 to 1.
HOURS = (5.0, 7.0, 10.0, 16.0, 20.0)  # of the day
HOUR_SENSITIVITY = (0.05, 0.2, 1.0, 1.0, 0.05)  # trials until 10:00, then choice
WARM_HOUSE_C = (24.0, 33.0)  # °C across which the hour stops mattering; trials
DULL_MORNING_C = 6.0  # °C below the usual at which a morning shows 1/e as much; trials
DULL_BELOW = 0.4  # an unknown under this is put down to the morning; choice
FULL_SPAN_C = 7.0  # °C from wet to dry at which thirst shows in full; trials
COOL_HOUSE_SENSITIVITY = 0.2  # with leaves no different from a cool floor; simulator

# Noise.
TAIL_DEGREES = 12.0  # of freedom of Student's t; trials
GLITCH_DENSITY = 2.5e-05  # per standard deviation: a reading that means nothing; simulator
LONE_REFERENCE_GLITCHES = 5.0  # times as many, against a single reference; simulator
OUTLINE_GLITCH_DENSITY = 0.0003  # per standard deviation, for what a photo measures; trials
FIRST_NOISE_C = 0.5  # °C against the references, until it is learned; trials
FIRST_ANCHOR_NOISE_C = 0.8  # °C against an anchor, weather included; simulator
LEAST_NOISE_C = 0.1  # °C; trials
LEAST_ANCHOR_NOISE_C = 0.5  # °C; trials
FIRST_SIZE_NOISE = 0.06  # of the logarithm of a size; trials
LEAST_SIZE_NOISE = 0.012  # the same; trials
LEAST_STALL_NOISE = 0.02  # of the references' daily growth; trials
FIRST_HUE_NOISE = 0.6  # degrees; trials
FIRST_SOLIDITY_NOISE = 0.05  # of solidity, from 0 to 1; trials
FIRST_NOISE_WEIGHT = 4.0  # readings; choice
MOST_NOISE_WEIGHT = 100.0  # readings remembered; choice
BORROWED_NOISE_WEIGHT = 30.0  # readings that a group takes from the other groups; choice
ANCHOR_READINGS = 3.0  # the most that one day counts for, as all plants share its weather; choice
CAUTION = 6.0  # a reading teaches by the chance that all is well, to this power; trials
SETTLED_DAYS = 10.0  # mornings until it is that cautious; simulator
WILD = 3.0  # standard deviations, beyond which a reading counts as this far; choice
LOOK_CV = 0.8  # share of the effect by which it varies from look to look; trials
SHARED_NOISE = 0.7  # share of the variance that more looks on a morning do not reduce; trials
DRIFT_C_PER_HOUR = 1.5  # of the bare canopy, during a pass; trials
ANCHORED_DRIFT_C_PER_HOUR = 0.3  # of the canopy less an anchor; simulator
PASS_GAP_HOURS = 1 / 6  # a reference seen again after this begins a new pass; choice

# A plant's baseline: what it reads when it is well.
BASELINE_SD_C = 0.7  # °C between watered plants; trials
BASELINE_DAYS = 60.0  # days over which it is forgotten; choice
WARMTH_WANDER = 0.35  # standard deviations of the noise, each day; trials
ANCHOR_WANDER = 0.15  # the same; trials
GROWTH_WANDER = 0.45  # the same, until it is learned; trials
STALL_SMOOTHING = 0.2  # the newest day's weight in the growth that a halt is set against; trials
WANDER_WEIGHT = 30.0  # readings that it takes to move the wander of growth; choice
WANDER_RANGE = 1.2  # the logarithm of the most that it moves by; choice
SMOOTHING = 0.5  # the newest day's weight in a running mean; choice
FORGOTTEN_DAYS = 60  # a pot unseen for so long holds another plant; choice

# Watching the references, and anchors.
OTHERS_DRY_TOO = 0.5  # the chance that what dries the references dries the others; choice
WATERED_CWSI = 0.25  # simulator
WATERED_CWSI_SD = 0.1  # between watered plants; choice
WET_CWSI = 0.1  # below this a leaf is as cool as the wet surface; simulator
CWSI_SPAN_C = 10.0  # °C that stand for a CWSI of 1, as raw counts have no degrees; simulator
WATERED_COOLING = 0.4  # share of the span from wet to dry; between the trials and the simulator
ANCHOR_SMOOTHING = 0.2  # the newest day's weight in an anchor's usual temperature; choice
COLD_SNAP_C = 9.0  # °C below the usual morning, more than misting takes off; simulator
ANCHOR_FALL_C = 2.0  # °C that an anchor may lie below its usual before it is doubted; simulator
HOTTEST_WATERED_C = 34.0  # °C; above every watered morning in the trials
PROVEN_COOL_C = 1.0  # °C short of too hot, at which a plant is taken to be watered; simulator
HOT_COOLING_C = 5.0  # °C below the floor or air, which proves that a hot leaf transpires; simulator
WET_ANCHOR_SHARE = 0.6  # of wettings that chill the anchor more than the leaves; choice
OTHERS_SD_C = 0.3  # °C by which watered others may differ from the references; trials
MOST_JUMP_ODDS = 30.0  # for wet references, against all other plants drying overnight; choice
CURED_SHARE = 0.12  # of a thirst's warmth, which no watering gets below overnight; simulator
WET_ALONE_SHARE = 0.6  # of a wet leaf's cooling, by which all others must be warmer; simulator
OTHERS_QUANTILE = 0.25  # the coolest plants that are set against the references; choice
FLOOR_NEIGHBOURS = 9  # looks nearest in time, whose floors are the bench's; simulator
LEAST_FLOOR_NOISE_C = 0.4  # °C; simulator
ODD_FLOOR = 3.5  # standard deviations from the bench's floor; simulator
