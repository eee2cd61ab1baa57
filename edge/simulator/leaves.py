"""Pictures of banana leaves. Each runs from its base at the left to its tip at the right."""

from functools import cache

import numpy as np

from edge.simulator.sprites import Sprite, clouds

KINDS = 16
LENGTH, WIDTH = 224, 112


@cache
def leaf_sprite(kind: int, unfurling: bool) -> Sprite:
    random = np.random.default_rng(kind)
    shape = WIDTH, LENGTH
    along = np.linspace(0, 1, LENGTH, dtype=np.float32)[None]
    across = np.linspace(-1, 1, WIDTH, dtype=np.float32)[:, None]
    across = across + random.uniform(-0.14, 0.14) * np.sin(np.pi * along) * along
    out = np.abs(across)

    blade = np.clip((along - 0.07) / 0.92, 0, 1) ** random.uniform(0.9, 1.1)
    outline = 0.9 * np.abs(np.sin(np.pi * blade)) ** random.uniform(0.6, 0.75)
    outline = outline * (1 + 0.012 * clouds(random, shape, 14))
    stalk = 0.075 * (1 - along) + 0.008
    solid = out < np.maximum(outline, stalk)

    # Side veins leave the midrib at a slant and pleat the blade; the blotches follow them.
    vein = ((along - 0.16 * out**0.8 + 0.2) * 200).astype(int) + 300 * (across > 0)
    fine, coarse = clouds(random, (1, 600), 1.3)[0], clouds(random, (1, 600), 9, 4)[0]
    light = 1 + 0.03 * fine[vein] + 0.035 * coarse[vein] + 0.05 * clouds(random, shape, 50, 15)
    light *= 1 + random.uniform(-0.13, 0.13) * np.sign(across) + 0.1 * (out - 0.4)
    colour = light[..., None] * (58.0, 122, 84)
    colour += np.clip(clouds(random, shape, 60) - 0.2, 0, 1.5)[..., None] * (20, 12, 10)  # sheen

    stain = 0.6 * clouds(random, shape, 22, 6) + 0.45 * fine[vein] + 0.45 * coarse[vein]
    stain -= 14 * (along - 0.55) ** 2 + 7 * (out - 0.3) ** 2 + random.uniform(-0.5, 0.9)
    blotch = 0.85 * np.clip(stain * 4, 0, 1)[..., None] * (0.55 if unfurling else 1)
    colour += blotch * ((52, 58, 80) - colour)

    midrib = np.clip((stalk - out) * 45 + 0.4, 0, 1)
    rim = np.clip(1 - (outline - out) * 28, 0, 1)
    colour += np.maximum(0.75 * midrib, 0.4 * rim)[..., None] * ((92, 172, 140) - colour)
    if unfurling:  # one half is still rolled, and shows its pale underside
        rolled = across > outline * (0.25 + 0.6 * (1 - along))
        colour[rolled] = light[rolled][:, None] * (125, 160, 128)
    elif kind % 5 == 0:  # dried spray
        colour[clouds(random, shape, 3) + 0.5 * clouds(random, shape, 40) > 2.2] = 190, 185, 170

    # The midrib and the stalk hardly transpire.
    heat = 0.7 * midrib + 1.5 * np.exp(-along * 12) + 0.2 * clouds(random, shape, 45)
    return Sprite(colour, heat - heat[solid].mean(), solid)


def leaf_tint(age: float, paleness: float, light: float) -> tuple[float, float, float]:
    """Lime when new, then ever darker, and yellow as it dies."""
    ages = 0.3, 1.0, 2.0, 4.0, 6.0, 6.7
    blue = np.interp(age, ages, (1.1, 0.78, 0.9, 0.9, 0.85, 1.0))
    green = np.interp(age, ages, (1.35, 1.22, 0.98, 0.76, 0.72, 1.15))
    red = np.interp(age, ages, (1.5, 1.3, 0.95, 0.68, 0.68, 1.7))
    return (
        float(blue * light),
        float(green * light * (1 + 0.5 * paleness)),
        float(red * light * (1 + paleness)),
    )
