"""Beam search for the likeliest continuations of so many whole words."""

from collections.abc import Collection
from typing import NamedTuple

import torch

from cgli_allennlp.implicit.continuations import Continuations, Path
from cgli_allennlp.implicit.language_model import LanguageModel

# How many more pieces than words a reference may have.
_EXTRA_PIECES = 3
_NEVER = float("-inf")


class _Hypothesis(NamedTuple):
    score: float
    path: Path
    # How many of its pieces carry the mark of a word.
    words: int


def likeliest_words(
    model: LanguageModel, continuations: Continuations, lengths: Collection[int], count: int
) -> dict[str, float]:
    """Up to `count` texts, best first, with the log-probability that the next words are exactly those."""
    marked, inner, marks_ends = model.word_pieces
    marked, inner = marked.to(model.device), inner.to(model.device)
    live, most = [_Hypothesis(0.0, (), 0)], max(lengths)
    found: dict[str, float] = {}

    def finish(hypothesis: _Hypothesis, score: float) -> None:
        text = model.text_of(hypothesis.path)
        found[text] = max(score, found.get(text, _NEVER))

    for step in range(most + _EXTRA_PIECES + 1):
        # Shape: (live, vocabulary)
        table = continuations.next_log_probabilities([hypothesis.path for hypothesis in live])
        if not marks_ends:
            # "the pan" is whole only if no more letters follow, as they do in "the pancake".
            goes_on = (table.exp() @ inner.to(table.dtype)).clamp(max=1 - 1e-6)
            for hypothesis, whole in zip(live, (-goes_on).log1p().tolist(), strict=True):
                if hypothesis.words in lengths:
                    finish(hypothesis, hypothesis.score + whole)
        if step == most + _EXTRA_PIECES:
            break
        words = torch.tensor([hypothesis.words for hypothesis in live], device=table.device).unsqueeze(1)
        allowed = (marked & (words < most)) | (inner & ((words > 0) | marks_ends))
        if marks_ends and step == most + _EXTRA_PIECES - 1:
            allowed &= marked
        totals = table.masked_fill_(~allowed, _NEVER) + table.new_tensor([[one.score] for one in live])
        scores, cells = totals.flatten().topk(min(count * (1 + marks_ends), totals.numel()))
        # A score only falls as pieces are added, so what is out of the best now stays out.
        floor = sorted(found.values())[-count] if len(found) >= count else _NEVER
        extended = []
        for score, cell in zip(scores.tolist(), cells.tolist(), strict=True):
            parent, piece = live[cell // totals.size(1)], cell % totals.size(1)
            if score > floor:
                extended.append(_Hypothesis(score, (*parent.path, piece), parent.words + int(marked[piece])))
        if marks_ends:
            for hypothesis in extended:
                if marked[hypothesis.path[-1]] and hypothesis.words in lengths:
                    finish(hypothesis, hypothesis.score)
        live = [hypothesis for hypothesis in extended if not marks_ends or hypothesis.words < most][:count]
        if not live:
            break
    return dict(sorted(found.items(), key=lambda item: -item[1])[:count])
