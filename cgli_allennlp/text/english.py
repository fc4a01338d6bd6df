"""spaCy's English, loaded when it is first needed."""

from functools import cache
from typing import TYPE_CHECKING

from cgli_allennlp.host.setup.spacy_model import find_spacy_model
from cgli_allennlp.io.errors import InputError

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
