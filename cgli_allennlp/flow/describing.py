"""Puts a flow graph's results into words."""

from cgli_allennlp.flow import names
from cgli_allennlp.flow.replay import Replay, Result
from cgli_allennlp.flow.types import Genre, MentionKind

_MOST_SUPPLIES = 3
# What a result with no name is called, where things are mixed and where they are put together or mended.
MIXTURE, IT = PLAIN_NAMES = ("the mixture", "it")


def plain_name(replay: Replay, result: Result, genre: Genre) -> str | None:
    """Returns the one thing that a result consists of, or else a word that is true of any result.

    It has no name if no step that led to it has named a thing.
    """
    if len(result.contents) == 1:
        return f"the {short_name(replay, min(result.contents))}"
    if result.contents:
        return IT if genre == Genre.HOW_TO else MIXTURE
    return IT if any(map(replay.mentions_of, result.history)) else None


def result_name(replay: Replay, result: Result) -> str:
    """Returns the writer's latest name for a result, or else says what is in it: "the flour and salt"."""
    for action in sorted(result.history, reverse=True):
        for mention in reversed(replay.mentions_of(action)):
            text = replay.instructions.text(mention.span)
            is_name = (
                mention.kind in (MentionKind.RESULT, MentionKind.PRODUCT)
                and text.lower() not in names.PRONOUNS
            )
            if is_name and replay.effects[action].result.contents == result.contents:
                return f"the {text}"
    contents = [short_name(replay, thing) for thing in sorted(result.contents)]
    if not contents:
        return f"the {replay.instructions.text(result.place)}" if result.place else "the result"
    if len(contents) > _MOST_SUPPLIES:
        return f"the {contents[0]} and {contents[1]} mixture"
    return "the " + " and ".join(filter(None, (", ".join(contents[:-1]), contents[-1])))


def short_name(replay: Replay, thing: int) -> str:
    """Returns the steps' own words for a thing where they name it alone, and else the list's."""
    own = (one for one in replay.things[thing].mentions if len(one.supplies) <= 1)
    texts = (replay.instructions.text(mention.span) for mention in own)
    return next((text for text in texts if text.lower() not in names.PRONOUNS), replay.things[thing].name)
