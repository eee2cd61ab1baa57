"""What a reset makes the estimator forget."""

from collections.abc import Collection, Mapping

from edge.config.scene import Plant
from edge.stress.estimator.heat import vouch_for
from edge.stress.estimator.state import EstimatorState


def after_reset(
    state: EstimatorState,
    plants: Mapping[str, Plant],
    reset: Collection[str],
    watered: Collection[str],
) -> EstimatorState:
    """A group starts afresh when all its references are reset.

    While they are in doubt, that would teach it that thirst is normal. So it then also takes the
    grower's word that they have been watered.
    """
    references: dict[str, set[str]] = {}
    for plant in plants.values():
        if plant.reference and plant.group in state.groups.names:
            references.setdefault(plant.group, set()).add(plant.id)
    doubted = dict(zip(state.groups.names, state.groups.recall("doubted") == 1, strict=True))
    vouched = {group for group, own in references.items() if own <= {*reset} & {*watered}}
    fresh = vouched | {g for g, own in references.items() if own <= {*reset} and not doubted[g]}

    forgotten = {*reset, *(name for name, group in state.group_of.items() if group in fresh)}
    members = state.plants.of(state.plants.names, forgotten)
    members.recall("unseen")[:] = state.plants.recall("unseen")
    groups = state.groups.of(state.groups.names, fresh)
    for group in vouched:
        vouch_for(groups, group)
    for name in {*reset} & {*watered} & state.group_of.keys():
        vouch_for(members, name)
    return EstimatorState(state.day, members, groups, state.group_of)
