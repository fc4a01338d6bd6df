"""The text that a model may see."""

from collections.abc import Iterator
from dataclasses import dataclass

from cgli_allennlp.io.errors import InputError
from cgli_allennlp.io.limits import PER_DOCUMENT, check_size
from cgli_allennlp.text.spans import PROMPT, Span
from cgli_allennlp.text.spelling import is_blank


class SentenceError(InputError):
    """Says that one of `count` sentences is at fault. A caller that knows its place can name it better."""

    def __init__(self, index: int, count: int, complaint: str) -> None:
        super().__init__(f"sentence {index + 1} of {count} {complaint}")
        self.index, self.complaint = index, complaint


@dataclass(frozen=True)
class Passage:
    """Holds the text that a model may see, which has no id and no label.

    # Parameters

    sentences : One sentence for each step.
    entities : The name of each thing to track. Semicolons separate its aliases.
    prompt : The question or the title that the sentences answer.
    """

    sentences: tuple[str, ...]
    entities: tuple[str, ...]
    prompt: str = ""

    def segments(self) -> Iterator[tuple[int, str]]:
        """Yields the prompt, if there is one, and then each sentence, with the index that spans give it."""
        if self.prompt:
            yield PROMPT, self.prompt
        yield from enumerate(self.sentences)

    def text(self, span: Span) -> str:
        """Returns the characters that `span` covers."""
        segment = self.prompt if span.sentence == PROMPT else self.sentences[span.sentence]
        return segment[span.start : span.end]


def aliases(name: str) -> list[str]:
    """Returns the aliases in a `name`: "water; rain" names one entity in two ways."""
    return [alias.strip() for alias in name.split(";") if not is_blank(alias)]


def check_text(sentences: tuple[str, ...], names: tuple[str, ...]) -> None:
    """Refuses `sentences` and entities' `names` that are blank, too long or too many."""
    if not sentences:
        raise InputError("there are no sentences. Give at least one.")
    check_size(len(sentences), "sentences")
    check_size(len(names), "entities")
    longest = PER_DOCUMENT["characters in one sentence"]
    for index, sentence in enumerate(sentences):
        if is_blank(sentence):
            raise SentenceError(index, len(sentences), "is blank. Fill it in or remove it.")
        if len(sentence) > longest:
            complaint = f"has {len(sentence):,} characters, and the limit is {longest:,}."
            raise SentenceError(index, len(sentences), f"{complaint} Split it into shorter sentences.")
    for number, name in enumerate(names, 1):
        if not aliases(name):
            raise InputError(f"entity {number} of {len(names)} has no name. Name it or remove it.")
