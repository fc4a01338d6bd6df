"""Score a gap's candidates again, with the text after the gap too."""

from collections.abc import Mapping, Sequence

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.implicit.types import Candidate, Gap
from cgli_allennlp.implicit.view import GapView


class Reranker(torch.nn.Module, Registrable):
    default_implementation = "perplexity"

    # If true, a given candidate is judged against the generator's too.
    needs_proposals = False

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        """Score every `given` candidate, in order, or if there are none, the proposals that are worth it."""
        raise NotImplementedError

    def loss(self, gap: Gap, view: GapView, proposals: Mapping[str, float]) -> Tensor | None:
        """For a re-ranker that learns."""
        return None


def with_shares(scores: Sequence[tuple[str, float]], log_likelihoods: Sequence[float]) -> list[Candidate]:
    """Without a fitted model, a candidate's plausibility is only its share of the candidates' probability."""
    shares = torch.tensor(log_likelihoods).softmax(0).tolist()
    return [Candidate(text, score, share) for (text, score), share in zip(scores, shares, strict=True)]


@Reranker.register("none")
class KeepOrder(Reranker):
    """The generator's own scores. Given candidates get their probability from the text before the gap."""

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        scores = list(proposals.items())
        if given:
            pieces = view.continuations.log_probabilities(
                list(map(view.language_model.reference_path, given))
            )
            scores = [(text, float(each.sum())) for text, each in zip(given, pieces, strict=True)]
        return with_shares(scores, [score for _, score in scores])


@Reranker.register("perplexity")
class Perplexity(Reranker):
    """The paper's. The score is minus the log of the perplexity of the filled `sentence` or `paragraph`."""

    def __init__(self, scope: str = "paragraph", following_text: bool = False) -> None:
        super().__init__()
        if scope not in ("sentence", "paragraph"):
            raise ConfigurationError('The scope of perplexity is "sentence" or "paragraph".')
        self._scope = scope
        self._following_text = following_text

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        model, cloze, texts = view.language_model, view.cloze, list(given or proposals)
        reader = view.continuations if self._scope == "paragraph" else model.after(model.prefix(cloze, False))
        rest = model.rest_path(f"{cloze.right} {cloze.after * self._following_text}")
        paths = [model.reference_path(text) + rest for text in texts]
        before = float(reader.prefix_log_probability())
        totals = [before + float(pieces.sum()) for pieces in reader.log_probabilities(paths)]
        means = (
            total / (len(reader.prefix) - 1 + len(path)) for total, path in zip(totals, paths, strict=True)
        )
        return with_shares(list(zip(texts, means, strict=True)), totals)
