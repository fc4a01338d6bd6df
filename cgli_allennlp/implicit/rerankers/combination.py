"""A re-ranker that weighs the candidates' features with a few fitted coefficients."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from cgli_allennlp.implicit.rerankers.base import BatchReranker, Choice, Reranker
from cgli_allennlp.implicit.rerankers.features import Evidence, Features, ScorerFeatures, gather_evidence
from cgli_allennlp.implicit.rerankers.logits import as_candidates, candidate_loss, with_rated
from cgli_allennlp.implicit.types import Cloze, Gap
from cgli_allennlp.text.gaps import Candidate


@Reranker.register("combination")
class Combination(BatchReranker):
    """Weighs what the language models, the scorer and the context say about each candidate.

    `score` is the log-probability that the writer meant a candidate, and is fitted to known references.
    `plausibility` is the rating that readers would give it, from 0 to 1, and is fitted to gaps with ratings.

    The language models and the scorer stay as they are.

    # Parameters

    shortlist : How many of the proposals to score, by their likelihood after the text before the gap.
    lookahead : How many word pieces after the gap the language model scores.
    has_scorer : The model gives this. It is no key of a config.
    """

    needs_proposals = True

    def __init__(self, shortlist: int = 10, lookahead: int = 6, has_scorer: bool = False) -> None:
        super().__init__()
        width = len(Features._fields) + len(ScorerFeatures._fields) * has_scorer
        self.meant = nn.Linear(width, 1, bias=False)
        self.rating = nn.Linear(width, 1)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        self._shortlist, self._lookahead = shortlist, lookahead
        # Training meets each gap in every epoch, and its features never change.
        self._remembered: dict[tuple[Cloze, tuple[str, ...]], Evidence] = {}

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        evidence = self._evidence(choices)
        logits = self._logits(evidence).cpu().split([len(one.texts) for one in evidence])
        ranked = []
        for choice, one, own in zip(choices, evidence, logits, strict=True):
            scored = dict(zip(one.texts, as_candidates(one.texts, own), strict=True))
            ranked.append([scored[text] for text in choice.given or one.texts])
        return ranked

    def total_loss(self, gaps: Sequence[Gap], choices: Sequence[Choice]) -> Tensor:
        evidence = self._evidence(with_rated(gaps, choices), remember=True)
        return candidate_loss(gaps, [one.texts for one in evidence], self._logits(evidence))

    def _logits(self, evidence: Sequence[Evidence]) -> Tensor:
        features = torch.cat([one.features for one in evidence]).to(self.meant.weight.device)
        return torch.cat([self.meant(features), self.rating(features)], 1).float()

    def _evidence(self, choices: Sequence[Choice], remember: bool = False) -> list[Evidence]:
        keys = [(choice.view.cloze, tuple(choice.given)) for choice in choices]
        new = {key: one for key, one in zip(keys, choices, strict=True) if key not in self._remembered}
        found = {}
        if new:
            with torch.no_grad():
                gathered = gather_evidence(list(new.values()), self._shortlist, self._lookahead)
            found = dict(zip(new, gathered, strict=True))
        if remember:
            self._remembered |= found
        return [found.get(key) or self._remembered[key] for key in keys]
