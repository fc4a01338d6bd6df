"""References from a causal language model."""

from collections.abc import Sequence

from cgli_allennlp.implicit.generators.base import CandidateGenerator
from cgli_allennlp.implicit.generators.word_search import likeliest_words
from cgli_allennlp.implicit.view import GapView


@CandidateGenerator.register("language_model")
class LanguageModelGenerator(CandidateGenerator):
    """Proposes the likeliest continuations of the text before the gap, as the paper does.

    They have as many words as the reference, or one to three if its length is not known.

    # Parameters

    count : How many references to propose.
    joined_words : Lets a hyphen, an apostrophe or a slash join the parts of a word, as in "T-shirt".
        If false, a word has only letters and digits.
    """

    def __init__(self, count: int = 100, joined_words: bool = False) -> None:
        self._count = count
        self._joined_words = joined_words

    def __call__(self, view: GapView) -> dict[str, float]:
        return self.propose([view])[0]

    def propose(self, views: Sequence[GapView]) -> list[dict[str, float]]:
        gaps = [(view.continuations, view.lengths) for view in views]
        return likeliest_words(views[0].language_model, gaps, self._count, self._joined_words)
