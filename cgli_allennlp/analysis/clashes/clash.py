"""What the searches for clashes share."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.flow.types import Mention, MentionKind
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root
from cgli_allennlp.trip.types import Contradiction, Reason

_HEDGES = word_set("checks.hedges")


class Clash(NamedTuple):
    """Holds two sentences, of which the first leaves a thing unfit for the second."""

    sentences: tuple[int, int]
    name: str
    # TRIP's attribute, the value that the first sentence leaves, and the one that the second needs.
    states: tuple[str, str, str]
    confidence: float = 1.0
    # The two steps, as the story model should read them.
    story: tuple[str, ...] = ()

    def contradiction(self, confidence: float) -> Contradiction:
        return Contradiction(self.sentences, Reason(0, *self.states), round(confidence, 4))


def is_hedged(replay: Replay, action: int) -> bool:
    """Says whether the writer only offers an action, or warns of it, so that it may never happen."""
    span = replay.actions[action].span
    before = replay.instructions.sentences[span.sentence][: span.start].lower()
    return not _HEDGES.isdisjoint(
        re.findall(r"\w+", before.replace("n't", " not").replace("n\u2019t", " not"))
    )


def later_actions(replay: Replay, action: int) -> list[int]:
    """Returns the actions that follow one in its own procedure."""
    section = replay.instructions.section(replay.actions[action].span)
    later = range(action + 1, len(replay.actions))
    return [index for index in later if replay.instructions.section(replay.actions[index].span) == section]


def is_material(mention: Mention) -> bool:
    return mention.kind not in (MentionKind.EQUIPMENT, MentionKind.PRODUCT)


def verb_stem(replay: Replay, action: int) -> str:
    return root(replay.instructions.text(replay.actions[action].span).lower().split()[0])


def does(replay: Replay, action: int, verbs: Sequence[str]) -> bool:
    """Says whether an action has one of these verbs, whose particle may come later: "turn the oven off"."""
    span = replay.actions[action].span
    following = [
        one.span.start
        for one in replay.actions[action + 1 : action + 2]
        if one.span.sentence == span.sentence
    ]
    clause = replay.instructions.sentences[span.sentence][span.start : min(following, default=None)]
    stem, words = verb_stem(replay, action), set(re.findall(r"\w+", clause.lower()))
    return any(root(verb) == stem and words.issuperset(rest) for verb, *rest in map(str.split, verbs))
