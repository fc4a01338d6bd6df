"""Reads the verbs of a flow graph's actions, with the words around them."""

import re
from collections.abc import Sequence

from cgli_allennlp.flow.replay import Replay
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

_HEDGES = word_set("checks.hedges")
# "The stock can now be thrown away" is as good as an order.
_NO_HEDGE = re.compile(r"\b(?:can|may) (?:now |then )?be $")


def is_hedged(replay: Replay, action: int) -> bool:
    """Says whether the writer only offers an action, or warns of it, so that it may never happen."""
    span = replay.actions[action].span
    before = replay.instructions.sentences[span.sentence][: span.start].lower()
    words = re.findall(r"\w+", _NO_HEDGE.sub("", before).replace("n't", " not").replace("n\u2019t", " not"))
    # "Slice or mince the garlic, and chop the parsley" offers no choice about the parsley.
    return not _HEDGES.isdisjoint(words) or "or" in (*words[:1], *words[-2:])


def verb_stem(replay: Replay, action: int) -> str:
    """Returns the stem of the first word of an action's verb."""
    return root(replay.instructions.text(replay.actions[action].span).lower().split()[0])


def clause_of(replay: Replay, action: int) -> str:
    """Returns the words from an action's verb up to the next one's, in lower case."""
    span = replay.actions[action].span
    following = (one.span for one in replay.actions[action + 1 : action + 2])
    end = next((one.start for one in following if one.sentence == span.sentence), None)
    return replay.instructions.sentences[span.sentence][span.start : end].lower()


def has_verb(replay: Replay, action: int, verbs: Sequence[str]) -> bool:
    """Says whether an action has one of these verbs, whose particle may come later: "turn the oven off"."""
    stem, words = verb_stem(replay, action), set(re.findall(r"\w+", clause_of(replay, action)))
    return any(root(verb) == stem and words.issuperset(rest) for verb, *rest in map(str.split, verbs))
