"""Finds the mentions that refer to the same thing."""

from collections.abc import Sequence

from allennlp.common import Registrable
from allennlp.predictors import Predictor

from cgli_allennlp.text.english import sentencizer
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.syntax import NounPhrase, nearest_verb, parse
from cgli_allennlp.text.word_lists import word_set

_READER = word_set("pronouns.reader")
_THINGS = word_set("pronouns.things", "pronouns.masculine", "pronouns.feminine")
_DEFINITE = word_set(
    "determiners.definite",
    "determiners.distant",
    "determiners.possessive",
    "determiners.possessive_of_things",
)
_DUMMY_VERBS = word_set("verbs.with_dummy_subject")
# How many sentences back a pronoun may reach.
_PRONOUN_REACH = 2


class Coreference(Registrable):
    """Finds the mentions that refer to the same thing. A subclass implements `chains`."""

    default_implementation = "spacy_rules"

    def chains(self, sentences: Sequence[str]) -> list[list[Span]]:
        """Returns each thing's mentions in `sentences`, in order. It may omit a thing with only one."""
        raise NotImplementedError

    def antecedents(self, sentences: Sequence[str], mention: Span) -> list[Span]:
        """Returns the earlier mentions, in `sentences`, of the thing that `mention` refers to."""
        return next(
            (chain[: chain.index(mention)] for chain in self.chains(sentences) if mention in chain), []
        )


@Coreference.register("spacy_rules")
class SpacyRules(Coreference):
    """Links a definite phrase to the last with its head word, and a pronoun to the last that agrees."""

    def chains(self, sentences: Sequence[str]) -> list[list[Span]]:
        seen: list[tuple[int, NounPhrase, list[Span]]] = []
        chains: list[list[Span]] = []
        for index, sentence in enumerate(sentences):
            for phrase in parse(sentence).noun_phrases:
                earlier = (
                    chain
                    for place, other, chain in reversed(seen)
                    if _refers_to(phrase, other, index - place)
                )
                chain = next(earlier, None)
                if chain is None:
                    chains.append(chain := [])
                chain.append(Span(index, phrase.start, phrase.end))
                seen.append((index, phrase, chain))
        return chains


def _refers_to(phrase: NounPhrase, other: NounPhrase, distance: int) -> bool:
    if phrase.head in _READER or other.head in _READER:
        return phrase.head in _READER and other.head in _READER
    if phrase.is_plural != other.is_plural:
        return False
    if phrase.is_pronoun:
        # "Put the lid on it" is not about the lid.
        same_verb = distance == 0 and phrase.token.tag_ == "PRP" and _verb(phrase) == _verb(other)
        can_be_meant = other.head in _THINGS or not other.is_pronoun
        is_near = distance <= _PRONOUN_REACH and not same_verb
        return phrase.head in _THINGS and can_be_meant and is_near and not _is_dummy(phrase)
    own, earlier = (set(one.core.lower().split()) for one in (phrase, other))
    return phrase.determiner in _DEFINITE and phrase.head == other.head and own <= earlier


def _verb(phrase: NounPhrase) -> int | None:
    verb = nearest_verb(phrase.token, ("VERB", "AUX"))
    return None if verb is None else int(verb.i)


def _is_dummy(phrase: NounPhrase) -> bool:
    """As in "It is important to rest"."""
    verb = phrase.token.head
    has_clause = any(child.dep_ in ("xcomp", "ccomp") for child in verb.rights)
    return phrase.head == "it" and verb.lemma_ in _DUMMY_VERBS and has_clause


@Coreference.register("allennlp_models")
class PredictedCoreference(Coreference):
    """Runs the coreference predictor of allennlp-models.

    # Parameters

    archive : The path of a trained coreference model.
    cuda_device : The number of the GPU to run it on, or -1 for the CPU.
    """

    def __init__(self, archive: str, cuda_device: int = -1) -> None:
        self._predictor = Predictor.from_path(
            archive, "coreference_resolution", cuda_device=cuda_device, import_plugins=False
        )

    def chains(self, sentences: Sequence[str]) -> list[list[Span]]:
        words = [
            Span(index, token.idx, token.idx + len(token))
            for index, sentence in enumerate(sentences)
            for token in sentencizer().tokenizer(sentence)
            if not token.is_space
        ]
        found = self._predictor.predict_tokenized(
            [sentences[index][start:end] for index, start, end in words]
        )
        return [
            sorted(
                words[first]._replace(end=words[last].end)
                for first, last in cluster
                if words[first].sentence == words[last].sentence
            )
            for cluster in found["clusters"]
        ]
