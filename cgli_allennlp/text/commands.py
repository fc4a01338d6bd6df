"""What an instruction's own words say about the things that it handles."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cgli_allennlp.text.syntax import NounPhrase, Parsed, nearest_verb


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_PLACING = _words(
    "add apply drop hang insert lay load move pipette place pour put return "
    "scoop spoon spread sprinkle store tip transfer"
)
# These move a thing only if they say where to.
_PLACING_WITH_GOAL = _words(
    "bake beat chill cook crack drain fold fry measure mix set sift soak squeeze stir strain whisk"
)
_TAKING = _words("remove take lift")
_DISPOSING = _words("discard burn eat drink dissolve delete")
# A thing is still itself after these.
_KEEPING = _words(
    "boil chill chop cook cool dice fry heat knead mince peel rinse saute simmer slice soak stir warm wash"
)
_GOALS = _words("in into on onto to over inside under")
# Where a verb puts a thing without saying so.
_IMPLIED_PLACES = {"bake": "oven", "roast": "oven", "refrigerate": "fridge", "microwave": "microwave"}
_HEDGES = _words("not n't never if unless can could may might avoid alternatively otherwise")


class Handling(NamedTuple):
    thing: NounPhrase
    # "move", "dispose" or "keep".
    kind: str
    goal: NounPhrase | None = None
    implied_place: str = ""


def is_command(sentence: Parsed) -> bool:
    return any(map(_is_command, sentence.tokens))


def is_hedged(sentence: Parsed) -> bool:
    """It warns, supposes or offers, so what it describes may never happen."""
    return any(token.lower_ in _HEDGES for token in sentence.tokens)


def handlings(sentence: Parsed) -> tuple[Handling, ...]:
    if is_hedged(sentence):
        return ()
    phrases = {phrase.token.i: phrase for phrase in sentence.noun_phrases}
    return tuple(one for verb in sentence.tokens if _is_command(verb) for one in _handled(verb, phrases))


def _is_command(verb: Any) -> bool:
    first = verb
    while first.dep_ == "conj":
        first = first.head
    # The only subject that a command has is the one that the parser was lent.
    subjects = [
        child for one in (verb, first) for child in one.children if child.dep_.startswith(("nsubj", "expl"))
    ]
    return (
        first.dep_ == "ROOT"
        and verb.tag_ in ("VB", "VBP")
        and all(one.i == 0 and one.text == "You" for one in subjects)
    )


def _handled(verb: Any, phrases: dict[int, NounPhrase]) -> Iterator[Handling]:
    lemma, objects = verb.lemma_.lower(), [child for child in verb.rights if child.dep_ == "dobj"]
    links = [
        token
        for token in verb.subtree
        if token.i > verb.i and token.lower_ in _GOALS and nearest_verb(token) == verb
    ]
    goals = [child for link in links for child in link.rights if child.dep_ == "pobj"]
    # "Stir in the rice" puts the rice in, and nothing in the rice.
    is_put_in = (
        bool(links)
        and links[0].i == verb.i + 1
        and links[0].lower_ == "in"
        and lemma in _words("add fold mix pour stir whisk")
    )
    if is_put_in and not objects:
        objects, goals = goals[:1], goals[1:]
    goal = phrases.get(goals[0].i) if goals else None
    if (
        lemma in _PLACING | _TAKING
        or lemma in _IMPLIED_PLACES
        or (lemma in _PLACING_WITH_GOAL and (goal or is_put_in))
    ):
        kind = "move"
    elif lemma in _DISPOSING or (
        lemma == "throw" and any(child.lower_ in ("away", "out") for child in verb.rights)
    ):
        kind = "dispose"
    elif lemma in _KEEPING:
        kind = "keep"
    else:
        return
    for noun in (noun for head in objects for one in (head, *head.conjuncts) for noun in _with_contents(one)):
        if noun.i in phrases:
            yield Handling(
                phrases[noun.i], kind, None if lemma in _TAKING else goal, _IMPLIED_PLACES.get(lemma, "")
            )


def _with_contents(noun: Any) -> list[Any]:
    """The flour and the sugar, in "a cup of flour and sugar"."""
    contents = [
        inner for link in noun.rights if link.lower_ == "of" for inner in link.rights if inner.dep_ == "pobj"
    ]
    return [one for inner in contents for one in (inner, *inner.conjuncts)] or [noun]
