"""Says which supplies each of RISeC's arguments names, from CookDial's links or else from its words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from cgli_allennlp.flow import names
from cgli_allennlp.flow.formats.recipes.curd import letters
from cgli_allennlp.flow.formats.recipes.phrases import mention_spans
from cgli_allennlp.flow.formats.recipes.risec import Verb
from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.text.spans import Span

_MIXTURE = names.head("mixture")


@dataclass
class Phrase:
    """Holds one mention among a verb's arguments, with the supplies that it may name."""

    span: Span
    text: str
    is_tool: bool
    role: str
    # The supplies that it names as a whole, and those that it shares any word with.
    supplies: set[int]
    hints: set[int]


def phrases_of(
    verb: Verb, instructions: Instructions, links: dict[str, list[tuple[str, str]]], handled: Collection[int]
) -> list[Phrase]:
    """Returns the mentions in a verb's arguments. `handled` has the supplies that its sentence acts on."""
    sentence, lines = instructions.sentences[verb.span.sentence], instructions.supplies
    phrases = []
    for argument in verb.arguments:
        for span in mention_spans(sentence, argument.span, argument.is_tool):
            text = instructions.text(span)
            linked = {line for words, line in links.get(letters(sentence), ()) if text in words}
            hints = {supply for supply in handled if _shared(text, lines[supply])}
            supplies = {supply for supply, line in enumerate(lines) if letters(line) in linked}
            if argument.is_tool or names.head(text) == _MIXTURE:
                supplies = set()
            elif len(supplies) != 1 or not (hints & supplies or not hints):
                supplies = _best_named(text, lines, supplies & hints or hints) or supplies
            phrases.append(Phrase(span, text, argument.is_tool, argument.role, supplies, hints))
    return sorted(phrases, key=lambda phrase: phrase.span)


def _shared(text: str, line: str) -> int:
    return len(set(names.stems(text)) & set(names.stems(line)))


def _best_named(text: str, lines: Sequence[str], among: set[int]) -> set[int]:
    """Returns the lines that share the most words with a phrase whose head, or all else, is in them."""
    own = names.stems(text)
    scores = {
        supply: (_shared(text, lines[supply]), names.head(names.supply_name(lines[supply])) in own)
        for supply in among
        if own[-1] in names.stems(lines[supply]) or names.head(text) in _PIECES
    }
    return {supply for supply, score in scores.items() if score == max(scores.values())}


# "Eggplant slices" are the eggplant.
_PIECES = {names.head(word) for word in (*names.UNITS, "cubes", "halves", "strips")}
