"""One gap as the generators and re-rankers see it, with the work that they share."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from allennlp.common.checks import ConfigurationError

from cgli_allennlp.implicit.network.candidate_encoder import CandidateEncoder
from cgli_allennlp.implicit.network.continuations import Continuations
from cgli_allennlp.implicit.network.language_model import LanguageModel
from cgli_allennlp.implicit.network.masked_model import MaskedModel
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze
from cgli_allennlp.text.sentences import split_sentences
from cgli_allennlp.text.syntax import NounPhrase, Parsed, parse


class Mention(NamedTuple):
    phrase: NounPhrase
    # In sentences before the gap's own.
    distance: int


class GapView:
    """Shows `cloze` to the models. `parses` are those of its sentences that the caller has already."""

    def __init__(
        self,
        cloze: Cloze,
        language_model: LanguageModel | None = None,
        masked_model: MaskedModel | None = None,
        parses: Iterable[Parsed] = (),
        scorer: CandidateEncoder | None = None,
    ) -> None:
        self.cloze = cloze
        self.masked_model = masked_model
        self.scorer = scorer
        self._language_model = language_model
        self._parses = {parsed.text: parsed for parsed in parses}

    @property
    def language_model(self) -> LanguageModel:
        if self._language_model is None:
            raise ConfigurationError("This needs a language model. Name one in model.transformer.")
        return self._language_model

    @property
    def lengths(self) -> list[int]:
        """How many words the reference may have."""
        return [self.cloze.length] if self.cloze.length else list(range(1, MOST_WORDS + 1))

    @cached_property
    def continuations(self) -> Continuations:
        """Of the title, the context and the sentence up to the gap."""
        return Continuations(self.language_model.prefix(self.cloze))

    @cached_property
    def sentences(self) -> list[str]:
        """Those of the context, and then the gap's own as far as the gap."""
        return [*split_sentences(self.cloze.context), self.cloze.left]

    @cached_property
    def mentions(self) -> list[Mention]:
        """The noun phrases and pronouns before the gap, nearest first. The title's are the farthest."""
        cloze = self.cloze
        # The parser needs a whole sentence.
        own = [phrase for phrase in self._noun_phrases(cloze.filled("it")) if phrase.end <= len(cloze.left)]
        earlier = [own, *map(self._noun_phrases, reversed([cloze.title.lower(), *self.sentences[:-1]]))]
        return [
            Mention(phrase, distance)
            for distance, phrases in enumerate(earlier)
            for phrase in reversed(phrases)
        ]

    def _noun_phrases(self, sentence: str) -> tuple[NounPhrase, ...]:
        return (self._parses.get(sentence) or parse(sentence)).noun_phrases
