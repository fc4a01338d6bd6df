"""Makes gaps with known answers by deleting references from clean text."""

from collections.abc import Iterator, Sequence

from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze


def deleted_references(
    sentences: Sequence[str], title: str, coreference: Coreference
) -> Iterator[tuple[Cloze, str]]:
    """A gap for each short mention that has an antecedent, with its answer."""
    for chain in coreference.chains(sentences):
        for index, start, end in chain[1:]:
            sentence = sentences[index]
            if len(sentence[start:end].split()) <= MOST_WORDS:
                context, after = " ".join(sentences[:index]), "".join(sentences[index + 1 : index + 2])
                yield Cloze(sentence[:start], sentence[end:], context, title, after), sentence[start:end]
