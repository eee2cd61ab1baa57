"""The numbers that make the simulated trial as hard as the banana paper's.

They are frozen: models and thresholds are tuned against them, never the other way round. Changing
one means raising VERSION and measuring everything again. Spreads are standard deviations.
"""

VERSION = 1

# A leaf lies between a wet surface (0) and a dry one (1), which are about 10 °C apart.
WATERED_CWSI = 0.25
CWSI_PER_DEFICIT = 0.83  # so 40 % water is 5 °C warmer than 100 %

# The share of the way to its new level that a plant's water deficit moves in a day.
DRYING_RATE = 0.5  # a one-litre pot holds about a day's reserve
RECOVERY_RATE = 0.7  # stomata reopen within a day or two of rewatering

DAYS_PER_LEAF = 4.0
LEAF_RATE_LOSS = 0.55  # per unit of deficit: a leaf every 6 days on 40 % water
LEAF_LENGTH_LOSS = 0.25  # of a leaf that emerges under the deficit
LEAF_FOLDING = 0.12  # a thirsty banana leaf folds along its midrib and looks narrower
HUNGER_RATE = 0.12  # the fertiliser comes with the water, and leaves pale over a week or so

# Per plant, for life.
DRIPPER_SD = 0.03  # share of the water that it should deliver
PLANT_CWSI_SD = 0.02  # they are clones
PLACE_AIR_SD_C = 0.3  # a warm corner: leaves and floor alike
PLACE_FLOOR_SD_C = 0.25  # the floor alone: shade, colour, damp
VIGOUR_SD = 0.05
SIZE_SD = 0.05

# Per plant and day.
DAILY_CWSI_SD = 0.03
DAILY_FLOOR_SD_C = 0.35  # splashes and run-off

# Per frame, the leaves alone.
GUST_SD_C = 0.25

# Per frame, the outline alone: the lens is focused once, and the leaves sway.
BLUR_PIXELS = 1.2
BLUR_SD = 0.13  # share of the blur

# Through the morning, shared by all that is in the frame.
WARMING_C_PER_HOUR = 1.0
CLOUD_SD = 0.2  # share of the sunshine
CLOUD_MINUTES = 8.0
SUN_ON_LEAF_C = 2.5
SUN_ON_FLOOR_C = 3.0
FLOOR_LAG_MINUTES = 10.0
OFFSET_DRIFT_C = 1.0  # an uncooled camera with no shutter
OFFSET_MINUTES = 12.0

# Per day, shared by the whole bench.
AIR_C = 36.5
AIR_SD_C = 1.3
HUMIDITY_PERCENT = 45.0
HUMIDITY_SD = 4.0
DAILY_OFFSET_SD_C = 1.0

# Per pixel.
PIXEL_NOISE_C = 0.12

# Design.subtle, after the real potato and greenhouse trials: 40 % water is about 1 °C warmer at
# 10:00 and a third of that at 07:00, against a scatter of about 0.2 °C.
SUBTLE_COOLER_C = 12.5
SUBTLE_EFFECT = 0.27
SUBTLE_EARLY_EFFECT = 0.33
SUBTLE_SCATTER = 0.25
SUBTLE_TAIL_DEGREES = 3
