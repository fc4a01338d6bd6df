"""spaCy's English, loaded when it is first needed."""

import re
from functools import cache
from typing import TYPE_CHECKING, Any

from cgli_allennlp.host.setup.spacy_model import find_spacy_model
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.text.word_lists import word_set

if TYPE_CHECKING:
    from spacy.language import Language


@cache
def english(parser: bool = True) -> "Language":
    """Returns spaCy's cached English pipeline, with its dependency `parser` or without."""
    import spacy

    model = find_spacy_model()
    if model is None:
        raise InputError("spaCy's English model is not installed. Run `cgli setup`.")
    return spacy.load(model, exclude=["ner"] if parser else ["ner", "parser"])


@cache
def sentencizer() -> "Language":
    """Returns a splitter of rules alone, since the parser cuts instructions in odd places."""
    from spacy.lang.en import English

    language = English()
    language.add_pipe("sentencizer")
    return language


@cache
def dictionary(part_of_speech: str) -> frozenset[str]:
    """Returns WordNet's words of one kind, which spaCy's lemmatizer holds: "verb", "noun", "adj" or "adv"."""
    lemmatizer: Any = english().get_pipe("lemmatizer")
    return frozenset(lemmatizer.lookups.get_table("lemma_index")[part_of_speech])


def is_word(word: str) -> bool:
    """Says whether the dictionary or the grammar has this lower-case word, or the one that it inflects."""
    stem = re.sub(r"(?:ing|e?d|e?s)$", "", word)
    forms = {word, word.removesuffix("s"), stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)}
    lists = [word_set("grammar.function_words", "grammar.links", "imperatives.clause_openers")]
    return any(
        not forms.isdisjoint(words) for words in (*lists, *map(dictionary, ("noun", "verb", "adj", "adv")))
    )


def is_finite(verb: Any) -> bool:
    """A bare verb after a singular noun is no sign: "Heat oil" looks like that."""
    return (
        verb.tag_ in ("VBZ", "VBD")
        or verb.pos_ == "AUX"
        or any(child.pos_ == "AUX" for child in verb.children)
    )
