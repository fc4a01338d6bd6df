"""A re-ranker that is one encoder, which may be fine-tuned."""

from collections.abc import Sequence

from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.implicit.rerankers.base import BatchReranker, Choice, Reranker
from cgli_allennlp.implicit.rerankers.logits import as_candidates, candidate_loss, with_rated
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.text.gaps import Candidate


@Reranker.register("scorer")
class ScorerReranker(BatchReranker):
    """Takes `score` and `plausibility` from the model's `scorer` alone, and trains it. It needs no more."""

    trains_scorer = True

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        texts = [list(dict.fromkeys(one.given or one.proposals)) for one in choices]
        logits = _logits(choices, texts).cpu().split(list(map(len, texts)))
        scored = (
            dict(zip(own, as_candidates(own, rows), strict=True))
            for own, rows in zip(texts, logits, strict=True)
        )
        return [[own[text] for text in one.given or own] for one, own in zip(choices, scored, strict=True)]

    def total_loss(self, gaps: Sequence[Gap], choices: Sequence[Choice]) -> Tensor:
        texts = [
            list(dict.fromkeys([*one.given, *(one.proposals if gap.reference else ())]))
            for gap, one in zip(gaps, with_rated(gaps, choices), strict=True)
        ]
        return candidate_loss(gaps, texts, _logits(choices, texts, remember=True))


def _logits(choices: Sequence[Choice], texts: Sequence[Sequence[str]], remember: bool = False) -> Tensor:
    if (scorer := choices[0].view.scorer) is None:
        raise ConfigurationError("This re-ranker needs an encoder. Name one in model.encoder.")
    return scorer([(one.view.cloze, own) for one, own in zip(choices, texts, strict=True)], remember)
