"""Groups the actions of each sentence by the mixture that they work on."""

from itertools import groupby
from typing import NamedTuple

from cgli_allennlp.flow.replay import Replay


class ActionGroup(NamedTuple):
    """Holds the actions of one sentence that pass a result between them, or share one."""

    sentence: int
    actions: tuple[int, ...]
    # The earlier groups whose results they take.
    sources: tuple[int, ...]


def action_groups(replay: Replay) -> list[ActionGroup]:
    """Returns the groups in reading order, less those that touch no material, such as "Preheat the oven"."""
    groups: list[ActionGroup] = []
    group_of: dict[int, int] = {}
    # Labels with no mentions have no materials, and then a link is the only sign of one.
    linked = {
        one for index, action in enumerate(replay.actions) if action.takes for one in (index, *action.takes)
    }
    has_materials = any(effect.handled for effect in replay.effects)
    shown = [
        index
        for index, effect in enumerate(replay.effects)
        if effect.handled or (index in linked and not has_materials)
    ]
    for sentence, indices in groupby(shown, lambda index: replay.actions[index].span.sentence):
        found: list[tuple[set[int], set[int]]] = []
        for index in indices:
            takes = [one.action for one in replay.effects[index].taken]
            actions, sources = {index}, {group_of[one] for one in takes if one in group_of}
            for other in [one for one in found if one[0].intersection(takes) or one[1] & sources]:
                found.remove(other)
                actions, sources = actions | other[0], sources | other[1]
            found.append((actions, sources))
        for actions, sources in found:
            group_of |= dict.fromkeys(actions, len(groups))
            groups.append(ActionGroup(sentence, tuple(sorted(actions)), tuple(sorted(sources))))
    return groups
