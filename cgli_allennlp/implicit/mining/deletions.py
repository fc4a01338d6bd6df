"""Makes gaps with known answers by deleting references from clean text."""

from collections.abc import Iterator, Sequence

from cgli_allennlp.implicit.coreference import Coreference
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze


def deleted_references(
    sentences: Sequence[str], title: str, coreference: Coreference, unnamed: bool = False
) -> Iterator[tuple[Cloze, str]]:
    """Yields a gap for each short mention that has an antecedent, with its answer.

    With `unnamed`, it yields those of things that come up for the first time as if known, like "your lips".
    """
    for chain in coreference.chains(sentences):
        for index, start, end in chain[:1] if unnamed else chain[1:]:
            sentence = sentences[index]
            words = sentence[start:end].lower().split()
            if (len(words) == 2 and words[0] in ("the", "your")) if unnamed else len(words) <= MOST_WORDS:
                context, after = " ".join(sentences[:index]), "".join(sentences[index + 1 : index + 2])
                yield Cloze(sentence[:start], sentence[end:], context, title, after), sentence[start:end]
