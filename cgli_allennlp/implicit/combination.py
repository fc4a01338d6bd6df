"""A re-ranker that weighs the candidates' features with a few fitted coefficients."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from cgli_allennlp.implicit.features import Evidence, Features, gather_evidence
from cgli_allennlp.implicit.rerankers import Reranker
from cgli_allennlp.implicit.types import Candidate, Gap, words_of
from cgli_allennlp.implicit.view import GapView


@Reranker.register("combination")
class Combination(Reranker):
    """`score` is the log-probability that the writer meant a candidate, and is fitted to known references.
    `plausibility` is the rating that readers would give it, from 0 to 1, and is fitted to gaps with ratings.

    The language models stay as they are.
    """

    needs_proposals = True

    def __init__(self, shortlist: int = 10, lookahead: int = 6) -> None:
        super().__init__()
        self.meant = nn.Linear(len(Features._fields), 1, bias=False)
        self.rating = nn.Linear(len(Features._fields), 1)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        self._shortlist, self._lookahead = shortlist, lookahead
        # Training meets each gap in every epoch, and its features never change.
        self._remembered: dict[object, Evidence] = {}

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        texts, features = self._evidence(view, proposals, given)
        scores = self.meant(features).squeeze(-1).float().log_softmax(0).tolist()
        ratings = self.rating(features).squeeze(-1).float().sigmoid().tolist()
        scored = {
            text: Candidate(text, *values) for text, *values in zip(texts, scores, ratings, strict=True)
        }
        return [scored[text] for text in given or texts]

    def loss(self, gap: Gap, view: GapView, proposals: Mapping[str, float]) -> Tensor:
        rated = {one.text: one.plausibility for one in gap.candidates if one.plausibility is not None}
        texts, features = self._evidence(view, proposals, list(rated), remember=True)
        scores, ratings = self.meant(features).squeeze(-1).float(), self.rating(features).squeeze(-1).float()
        loss = 0 * (scores.sum() + ratings.sum())
        if rated:
            gold = ratings.new_tensor(list(rated.values()))
            loss = loss + nn.functional.binary_cross_entropy_with_logits(ratings[: len(rated)], gold)
        right = [index for index, text in enumerate(texts) if words_of(text) == words_of(gap.reference or "")]
        return loss - scores.log_softmax(0)[right].logsumexp(0) if right else loss

    def _evidence(
        self, view: GapView, proposals: Mapping[str, float], given: Sequence[str], remember: bool = False
    ) -> Evidence:
        key = (view.cloze, tuple(given))
        if (evidence := self._remembered.get(key)) is None:
            with torch.no_grad():
                view.language_model.eval()
                evidence = gather_evidence(view, list(proposals), given, self._shortlist, self._lookahead)
            if remember:
                self._remembered[key] = evidence
        return Evidence(evidence.texts, evidence.features.to(self.meant.weight.device))
