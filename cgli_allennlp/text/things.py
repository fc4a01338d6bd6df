"""The things that a text names, each with its mentions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from cgli_allennlp.text.syntax import NounPhrase, Parsed
from cgli_allennlp.text.word_lists import word_set
from cgli_allennlp.text.words import root

_NOT_THINGS = frozenset(map(root, word_set("nouns.abstract")))
_MEASURES = word_set("nouns.measures")


@dataclass(frozen=True)
class Thing:
    """Holds the mentions that share one head noun."""

    # The stem of the noun that all its mentions end in.
    head: str
    # Each with the index of its sentence.
    mentions: tuple[tuple[int, NounPhrase], ...]

    @property
    def names(self) -> list[str]:
        """Returns a name for each distinct thing with this head: "olive oil" and "sesame oil" are two."""
        forms: dict[str, str] = {}
        for _, phrase in self.mentions:
            name = plain_name(phrase, phrase.compound)
            forms.setdefault(" ".join(map(root, name.lower().split())), name)
        longest = [form for form in forms if not any(other.endswith(f" {form}") for other in forms)]
        if len(longest) > 1:
            return [forms[form] for form in longest]
        return ["; ".join(forms[form] for form in sorted(forms, key=len, reverse=True))]


def things_in(sentences: Sequence[Parsed]) -> list[Thing]:
    """Returns the things that the `sentences` name, in the order of their first mentions."""
    mentions = defaultdict(list)
    for index, sentence in enumerate(sentences):
        for phrase in sentence.noun_phrases:
            if is_thing(phrase):
                mentions[phrase.head].append((index, phrase))
    return [Thing(head, tuple(each)) for head, each in mentions.items()]


def is_thing(phrase: NounPhrase) -> bool:
    """Says whether `phrase` names a physical thing, and is no pronoun or measure."""
    is_measure = phrase.token.lemma_ in _MEASURES and any(
        child.dep_ == "nummod" for child in phrase.token.children
    )
    return not phrase.is_pronoun and phrase.head not in _NOT_THINGS and not is_measure


def names_of(things: Iterable[Thing]) -> list[str]:
    """Returns the names of all the `things`."""
    return [name for thing in things for name in thing.names]


def plain_name(phrase: NounPhrase, name: str) -> str:
    """Returns `name` without amounts, and without a capital that only opened the sentence."""
    words = name.replace(";", " ").split()
    # A plural before the head is a misread verb, as in "cools and forms droplets".
    plurals = {token.text for token in phrase.token.subtree if token.tag_ == "NNS"}
    while len(words) > 1 and (
        root(words[0].lower()) in {*_NOT_THINGS, "cup"} or words[0] in plurals or not words[0][0].isalpha()
    ):
        words.pop(0)
    name = " ".join(words)
    return name[0].lower() + name[1:] if phrase.token.pos_ != "PROPN" and not name[:2].isupper() else name
