"""The paper's baselines (section 5.1), which need no language model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

from more_itertools import sliding_window

from cgli_allennlp.implicit.coreference import Coreference, SpacyRules
from cgli_allennlp.implicit.formats import read_gaps
from cgli_allennlp.implicit.generators.base import CandidateGenerator
from cgli_allennlp.implicit.types import MOST_WORDS, Cloze
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.plugin.data_paths import local_path
from cgli_allennlp.text.words import WORD


@CandidateGenerator.register("most_frequent")
class MostFrequent(CandidateGenerator):
    """Proposes the commonest expression for the most often mentioned thing. The later one wins a tie.

    # Parameters

    coreference : Groups the mentions by thing. The default is `spacy_rules`.
    use_length : Considers only expressions as long as the reference, and the things that have one.
    """

    def __init__(self, coreference: Coreference | None = None, use_length: bool = False) -> None:
        self._coreference = coreference or SpacyRules()
        self._use_length = use_length

    def __call__(self, view: GapView) -> dict[str, float]:
        chains = self._coreference.chains(view.sentences)
        for chain in sorted(chains, key=lambda chain: (len(chain), chain[-1]), reverse=True):
            texts = (view.sentences[index][start:end].lower() for index, start, end in reversed(chain))
            if counts := Counter(text for text in texts if not self._use_length or _fits(text, view)):
                return {text: float(count) for text, count in counts.most_common(1)}
        return {}


@CandidateGenerator.register("closest_ref")
class ClosestReference(CandidateGenerator):
    """Proposes the context's referring expressions, nearest first.

    # Parameters

    use_length : Keeps only the expressions that have as many words as the reference.
    """

    def __init__(self, use_length: bool = False) -> None:
        self._use_length = use_length

    def __call__(self, view: GapView) -> dict[str, float]:
        texts = dict.fromkeys(mention.phrase.text.lower() for mention in view.mentions)
        kept = (text for text in texts if not self._use_length or _fits(text, view))
        return {text: -float(rank) for rank, text in enumerate(kept)}


@CandidateGenerator.register("tf_idf")
class TfIdf(CandidateGenerator):
    """Proposes the context's n-grams that are as long as the reference, and scores them by TF-IDF.

    # Parameters

    documents : Files of gaps, in which each gap counts as one document.
    """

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


def _fits(text: str, view: GapView) -> bool:
    return len(text.split()) in view.lengths


def _grams(cloze: Cloze, lengths: Sequence[int]) -> Iterator[str]:
    words = WORD.findall(f"{cloze.context} {cloze.left}".lower())
    return (" ".join(gram) for length in lengths for gram in sliding_window(words, length))
