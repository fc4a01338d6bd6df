"""The text that a model may see."""

from collections.abc import Iterator
from dataclasses import dataclass

from cgli_allennlp.text.spans import PROMPT, Span


@dataclass(frozen=True)
class Passage:
    """Sentences and entity names, with no id and no label."""

    sentences: tuple[str, ...]
    entities: tuple[str, ...]
    prompt: str = ""

    def segments(self) -> Iterator[tuple[int, str]]:
        """The prompt, if there is one, and then each sentence, with the index that spans give it."""
        if self.prompt:
            yield PROMPT, self.prompt
        yield from enumerate(self.sentences)

    def text(self, span: Span) -> str:
        segment = self.prompt if span.sentence == PROMPT else self.sentences[span.sentence]
        return segment[span.start : span.end]


def aliases(name: str) -> list[str]:
    """`"water; rain"` names one entity in two ways."""
    return [alias.strip() for alias in name.split(";") if alias.strip()]
