"""Score a gap's candidates again, with the text after the gap too."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from more_itertools import split_into
from torch import Tensor

from cgli_allennlp.implicit.continuations import Continuations
from cgli_allennlp.implicit.types import Gap
from cgli_allennlp.implicit.view import GapView
from cgli_allennlp.text.gaps import Candidate


class Choice(NamedTuple):
    """Holds one gap, what the generator proposes for it, and the candidates that the user gave."""

    view: GapView
    proposals: Mapping[str, float]
    given: Sequence[str] = ()


class Reranker(torch.nn.Module, Registrable):
    """Scores candidates. A subclass implements `forward`, and `loss` if it learns."""

    default_implementation = "perplexity"

    # If true, a given candidate is judged against the generator's too.
    needs_proposals = False
    # If false, the model's scorer stays as it is.
    trains_scorer = False

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        """Scores candidates for the gap in `view`.

        It returns every `given` candidate, in order. If there are none, it returns those of the generator's
        `proposals` that are worth it.
        """
        raise NotImplementedError

    def loss(self, gap: Gap, view: GapView, proposals: Mapping[str, float]) -> Tensor | None:
        """Returns the loss of a labelled `gap`, given its `view` and `proposals`, if this one learns."""
        return None

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        """Returns what `forward` does for each of the `choices`."""
        return [self(*choice) for choice in choices]

    def total_loss(self, gaps: Sequence[Gap], choices: Sequence[Choice]) -> Tensor:
        """Adds up `loss` over a batch of `gaps` and their `choices`."""
        losses = [self.loss(gap, one.view, one.proposals) for gap, one in zip(gaps, choices, strict=True)]
        return sum((loss for loss in losses if loss is not None), torch.zeros(()))


class BatchReranker(Reranker):
    """A re-ranker whose gaps share their passes. A subclass implements `rerank`."""

    def forward(self, view: GapView, proposals: Mapping[str, float], given: Sequence[str]) -> list[Candidate]:
        return self.rerank([Choice(view, proposals, given)])[0]

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        raise NotImplementedError


def with_shares(scores: Sequence[tuple[str, float]], log_likelihoods: Sequence[float]) -> list[Candidate]:
    """Without a fitted model, a candidate's plausibility is only its share of the candidates' probability."""
    shares = torch.tensor(log_likelihoods).softmax(0).tolist()
    return [Candidate(text, score, share) for (text, score), share in zip(scores, shares, strict=True)]


@Reranker.register("none")
class KeepOrder(BatchReranker):
    """Keeps the generator's scores. A given candidate gets its probability after the text before the gap."""

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        requests = [
            (view.continuations, list(map(view.language_model.reference_path, given)))
            for view, _, given in choices
            if given
        ]
        reader = choices[0].view.language_model.reader if requests else None
        totals = iter(reader.log_probabilities(requests).sum(1).tolist() if reader else [])
        scores = [
            [(text, next(totals)) for text in one.given] or list(one.proposals.items()) for one in choices
        ]
        return [with_shares(own, [score for _, score in own]) for own in scores]


@Reranker.register("perplexity")
class Perplexity(BatchReranker):
    """Scores a candidate by minus the log of the filled text's perplexity, as the paper does.

    # Parameters

    scope : Whether that text is the "sentence" or the "paragraph".
    following_text : Adds the text that comes after the sentence.
    """

    def __init__(self, scope: str = "paragraph", following_text: bool = False) -> None:
        super().__init__()
        if scope not in ("sentence", "paragraph"):
            raise ConfigurationError('The scope of perplexity is "sentence" or "paragraph".')
        self._scope = scope
        self._following_text = following_text

    def rerank(self, choices: Sequence[Choice]) -> list[list[Candidate]]:
        model, requests = choices[0].view.language_model, []
        for view, proposals, given in choices:
            cloze = view.cloze
            text = (
                view.continuations
                if self._scope == "paragraph"
                else Continuations(model.prefix(cloze, False))
            )
            rest = model.rest_path(f"{cloze.right} {cloze.after * self._following_text}")
            requests.append((text, [model.reference_path(one) + rest for one in given or proposals]))
        befores = model.reader.prefix_log_probabilities([text for text, _ in requests]).tolist()
        afters = split_into(
            model.reader.log_probabilities(requests).sum(1).tolist(), (len(paths) for _, paths in requests)
        )
        ranked = []
        for choice, (text, paths), before, after in zip(choices, requests, befores, afters, strict=True):
            totals = [before + one for one in after]
            means = (
                total / (len(text.prefix) - 1 + len(path)) for total, path in zip(totals, paths, strict=True)
            )
            ranked.append(
                with_shares(list(zip(choice.given or choice.proposals, means, strict=True)), totals)
            )
        return ranked
