"""The paper's re-rankers, which need only the language model."""

from collections.abc import Sequence

import torch
from allennlp.common.checks import ConfigurationError
from more_itertools import split_into

from cgli_allennlp.implicit.network.continuations import Continuations
from cgli_allennlp.implicit.rerankers.base import BatchReranker, Choice, Reranker
from cgli_allennlp.text.gaps import Candidate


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
