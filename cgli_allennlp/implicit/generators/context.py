"""References from what the text has named."""

from collections.abc import Sequence

from spacy.lang.en.stop_words import STOP_WORDS

from cgli_allennlp.implicit.generators.base import CandidateGenerator
from cgli_allennlp.implicit.generators.word_search import likeliest_words
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.spelling import upper_first
from cgli_allennlp.text.syntax import NounPhrase
from cgli_allennlp.text.word_lists import word_list, word_set

_PRONOUNS = word_list("pronouns.fillers")
_PEOPLE = (word_list("pronouns.masculine"), word_list("pronouns.feminine"))
_POSSESSIVES = word_set("determiners.possessive")
_ALL_PRONOUNS = (*_PRONOUNS, *word_list("pronouns.reader"), *_PEOPLE[0], *_PEOPLE[1])


@CandidateGenerator.register("context")
class ContextGenerator(CandidateGenerator):
    """Proposes pronouns and the things that the text has named, and may add some that it has not.

    # Parameters

    things : How many of the nearest things to propose.
    determiners : Each thing is tried with these, and with any possessive that the text gave it.
    all_pronouns : Proposes "yourself" too, and "he" and "she" where the text has not used them.
    generated : Adds up to so many of the language model's likeliest phrases that open with a determiner.
    """

    def __init__(
        self,
        things: int = 15,
        determiners: Sequence[str] = ("the",),
        all_pronouns: bool = False,
        generated: int = 0,
    ) -> None:
        self._things, self._determiners = things, list(determiners)
        self._all_pronouns, self._generated = all_pronouns, generated

    def __call__(self, view: GapView) -> dict[str, float]:
        return self.propose([view])[0]

    def propose(self, views: Sequence[GapView]) -> list[dict[str, float]]:
        generated = self._generate([view for view in views if self._generated and max(view.lengths) > 1])
        proposals = []
        for view in views:
            texts = [*self._from_context(view), *generated.get(view, ())]
            fitting = (text for text in texts if len(text.split()) in view.lengths)
            cased = dict.fromkeys(fitting if view.cloze.left.strip() else map(upper_first, fitting))
            proposals.append({text: -float(rank) for rank, text in enumerate(cased)})
        return proposals

    def _from_context(self, view: GapView) -> list[str]:
        heads = [mention.phrase.head for mention in view.mentions]
        people = [form for forms in _PEOPLE if not set(forms).isdisjoint(heads) for form in forms]
        nouns = [mention.phrase for mention in view.mentions if not mention.phrase.is_pronoun]
        nearest = list(dict.fromkeys(phrase.head for phrase in nouns))[: self._things]
        return [
            *(_ALL_PRONOUNS if self._all_pronouns else (*_PRONOUNS, *people)),
            *(
                text
                for phrase in nouns
                if phrase.head in nearest
                for text in _forms(phrase, self._determiners)
            ),
        ]

    def _generate(self, views: Sequence[GapView]) -> dict[GapView, list[str]]:
        if not views:
            return {}
        # Unless a length is given, these are a determiner and one word.
        gaps = [(view.continuations, [view.cloze.length or 2]) for view in views]
        openers = [*self._determiners, *map(upper_first, self._determiners)]
        found = likeliest_words(views[0].language_model, gaps, self._generated, openers=openers)
        return {
            view: [
                " ".join([first.lower(), *rest])
                for first, *rest in map(str.split, texts)
                if first in openers and rest[-1].isalpha() and rest[-1].lower() not in STOP_WORDS
            ]
            for view, texts in zip(views, found, strict=True)
        }


def _forms(phrase: NounPhrase, determiners: Sequence[str]) -> list[str]:
    is_name = phrase.token.pos_ == "PROPN"
    names = dict.fromkeys([phrase.compound.split()[-1], phrase.compound, phrase.core])
    # A capital that only opened the sentence, or an ingredient's line, is not part of the name.
    plain = [name if is_name or not name.istitle() else name.lower() for name in names]
    fitting = [*determiners, *([phrase.determiner] if phrase.determiner in _POSSESSIVES else [])]
    bare = plain if not phrase.determiner else []
    return [*(f"{determiner} {name}" for name in plain for determiner in fitting), *bare]
