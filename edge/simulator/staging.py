"""What stands where in a view. The bench's coordinates are in mm from the view's centre."""

from edge.simulator.bench import Bench, Moment
from edge.simulator.leaves import KINDS, LENGTH, WIDTH, leaf_sprite, leaf_tint
from edge.simulator.props import FLOOR_SHAPE, floor_sprite, pot_sprite, tag_sprite
from edge.simulator.sprites import SceneObject, placement

POTS_PER_RACK = 30
PALING = 0.2  # how much redder a starved leaf is


def floor_under(bench: Bench, moment: Moment) -> SceneObject:
    place = bench.place[moment.plant]
    random = bench.design.random("floor", place)
    height, width = FLOOR_SHAPE
    mirror_x, mirror_y = random.choice([-1, 1], 2).tolist()
    spot = placement(-random.uniform(340, width - 340), -height / 2)
    sprite = floor_sprite(bench.design.seed, place // POTS_PER_RACK % bench.design.floors)
    return SceneObject(sprite, placement(0, 0, 0, mirror_x, mirror_y) @ spot, moment.floor_c)


def pot_at(bench: Bench, moment: Moment, x: float, y: float) -> list[SceneObject]:
    """The dripper keeps the top of the soil wet whatever the ration, so it gives nothing away."""
    place = bench.place[moment.plant]
    turn, reach, drop = bench.design.random("pot", place).uniform(-1, 1, 3).tolist()
    soil_c = moment.wet_c + 0.08 * (moment.dry_c - moment.wet_c)
    tag = placement(x + 125 + 25 * reach, y + 30 * drop, 8 * turn) @ placement(0, -14)
    pot = placement(x, y, 180 * turn) @ placement(-48, -48)
    return [
        SceneObject(tag_sprite(place + 1), tag, moment.floor_c - 0.6),
        SceneObject(pot_sprite(place % 8), pot, soil_c),
    ]


def plant_at(bench: Bench, moment: Moment, x: float, y: float, label: int) -> list[SceneObject]:
    n, leaves, physiology = bench.index[moment.plant], bench.leaves(moment.day), bench.physiology
    paleness = PALING * physiology.hunger[moment.day, n] + 0.03 * physiology.own_paleness[n]
    columns = leaves.number, leaves.age, leaves.length, leaves.width, leaves.degrees
    things = []
    for number, age, length, width, degrees in zip(*(c[n].tolist() for c in columns), strict=True):
        if not length:
            continue
        kind, side, light, warmth = bench.design.random("leaf", n, number).random(4).tolist()
        breadth = width / WIDTH if side < 0.5 else -width / WIDTH
        pose = placement(x, y, degrees, length / LENGTH, breadth) @ placement(0, -WIDTH / 2)
        # A rolled or dying leaf transpires little.
        idle = max(1 - age / 0.6, age - 6, 0)
        things.append(
            SceneObject(
                leaf_sprite(int(kind * KINDS), age < 0.8),
                pose,
                moment.leaf_c + 0.6 * idle * (moment.dry_c - moment.leaf_c) + 0.5 * (warmth - 0.5),
                leaf_tint(age, paleness, 0.93 + 0.14 * light),
                label,
            )
        )
    return things


def neighbours(bench: Bench, plant: str, gap: tuple[float, float]) -> list[tuple[str, float]]:
    """The plants on either side, and how far along the rack each stands from this one."""
    place = bench.place[plant]
    return [
        (bench.placed[other], side * bench.design.random("gap", min(place, other)).uniform(*gap))
        for side in (-1, 1)
        if 0 <= (other := place + side) < len(bench.placed)
    ]


def forget_sprites() -> None:
    """Frees 14 MB, which the demo's replay needs to stay within its limit."""
    floor_sprite.cache_clear()
    leaf_sprite.cache_clear()
