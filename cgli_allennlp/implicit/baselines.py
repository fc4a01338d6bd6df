"""The paper's baselines (section 5.1), which need no language model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

from more_itertools import sliding_window

from cgli_allennlp.implicit.coreference import Coreference, SpacyRules
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators import CandidateGenerator
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.plugin.data_paths import local_path
from cgli_allennlp.text.words import WORD


@CandidateGenerator.register("most_frequent")
class MostFrequent(CandidateGenerator):
    """The most frequent expression for the most frequently mentioned thing. The later wins a tie."""

    def __init__(self, coreference: Coreference | None = None) -> None:
        self._coreference = coreference or SpacyRules()

    def __call__(self, view: GapView) -> dict[str, float]:
        chains = self._coreference.chains(view.sentences)
        if not chains:
            return {}
        longest = max(chains, key=lambda chain: (len(chain), chain[-1]))
        texts = Counter(view.sentences[index][start:end].lower() for index, start, end in reversed(longest))
        return {text: float(count) for text, count in texts.most_common(1)}


@CandidateGenerator.register("closest_ref")
class ClosestReference(CandidateGenerator):
    """The context's referring expressions, nearest first."""

    def __call__(self, view: GapView) -> dict[str, float]:
        texts = dict.fromkeys(mention.phrase.text.lower() for mention in view.mentions)
        return {text: -float(rank) for rank, text in enumerate(texts)}


@CandidateGenerator.register("tf_idf")
class TfIdf(CandidateGenerator):
    """The context's n-grams of L words. Each gap in the data files `documents` counts as a document."""

    def __init__(self, documents: list[str]) -> None:
        texts = {gap.text for path in documents for gap in read_gaps(local_path(path, "implicit_references"))}
        self._count = len(texts)
        self._frequencies = Counter(
            gram for text in texts for gram in set(_grams(text, range(1, MOST_WORDS + 1)))
        )

    def __call__(self, view: GapView) -> dict[str, float]:
        return {
            gram: count * (1 + log((1 + self._count) / (1 + self._frequencies[gram])))
            for gram, count in Counter(_grams(view.cloze, view.lengths)).items()
        }


def _grams(cloze: Cloze, lengths: Sequence[int]) -> Iterator[str]:
    words = WORD.findall(f"{cloze.context} {cloze.left}".lower())
    return (" ".join(gram) for length in lengths for gram in sliding_window(words, length))
