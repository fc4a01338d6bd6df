"""Propose references for a gap."""

from allennlp.common import Registrable

from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.implicit.word_search import likeliest_words
from cgli_allennlp.text.syntax import NounPhrase
from cgli_allennlp.text.word_lists import word_list, word_set

_PRONOUNS = word_list("pronouns.fillers")
_PEOPLE = (word_list("pronouns.masculine"), word_list("pronouns.feminine"))
_POSSESSIVES = word_set("determiners.possessive")


class CandidateGenerator(Registrable):
    default_implementation = "language_model"

    def __call__(self, view: GapView) -> dict[str, float]:
        """Each reference with its score. Higher is better."""
        raise NotImplementedError


@CandidateGenerator.register("language_model")
class LanguageModelGenerator(CandidateGenerator):
    """The paper's: the likeliest continuations of L words, or of one to three if L is not known.

    # Parameters

    count : How many references to propose.
    joined_words : Lets a hyphen, an apostrophe or a slash join the parts of a word, as in "T-shirt".
        If false, a word has only letters and digits.
    """

    def __init__(self, count: int = 100, joined_words: bool = False) -> None:
        self._count = count
        self._joined_words = joined_words

    def __call__(self, view: GapView) -> dict[str, float]:
        return likeliest_words(
            view.language_model, view.continuations, view.lengths, self._count, self._joined_words
        )


@CandidateGenerator.register("context")
class ContextGenerator(CandidateGenerator):
    """Pronouns, and the nearest `things` that the text has named, with fitting determiners."""

    def __init__(self, things: int = 15) -> None:
        self._things = things

    def __call__(self, view: GapView) -> dict[str, float]:
        heads = [mention.phrase.head for mention in view.mentions]
        people = [form for forms in _PEOPLE if not set(forms).isdisjoint(heads) for form in forms]
        nouns = [mention.phrase for mention in view.mentions if not mention.phrase.is_pronoun]
        nearest = list(dict.fromkeys(phrase.head for phrase in nouns))[: self._things]
        texts = [
            *_PRONOUNS,
            *people,
            *(text for phrase in nouns if phrase.head in nearest for text in _forms(phrase)),
        ]
        fitting = dict.fromkeys(text for text in texts if len(text.split()) in view.lengths)
        if not view.cloze.left.strip():
            fitting = {text[0].upper() + text[1:]: None for text in fitting}
        return {text: -float(rank) for rank, text in enumerate(fitting)}


def _forms(phrase: NounPhrase) -> list[str]:
    is_name = phrase.token.pos_ == "PROPN"
    names = dict.fromkeys([phrase.compound.split()[-1], phrase.compound, phrase.core])
    # A capital that only opened the sentence, or an ingredient's line, is not part of the name.
    plain = [name if is_name or not name.istitle() else name.lower() for name in names]
    determiners = [
        "the",
        *([phrase.determiner] if phrase.determiner in _POSSESSIVES else []),
    ]
    bare = plain if not phrase.determiner else []
    return [*(f"{determiner} {name}" for name in plain for determiner in determiners), *bare]
