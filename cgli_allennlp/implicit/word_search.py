"""Beam search for the likeliest continuations of so many whole words."""

import re
from collections.abc import Collection
from typing import NamedTuple

import torch

from cgli_allennlp.implicit.continuations import Continuations, Path
from cgli_allennlp.implicit.language_model import JOINER, LanguageModel

# How many more pieces than words a reference may have.
_EXTRA_PIECES = 3
_NEVER = float("-inf")
# GPT's tokenizer writes "t - shirt".
_SPACED_JOINER = re.compile(f" ?({JOINER}) ?")


class _Hypothesis(NamedTuple):
    score: float
    path: Path
    # How many words it has begun, or for a tokenizer that marks their ends, how many it has ended.
    words: int
    # Whether its last piece may end a word.
    is_whole: bool


def likeliest_words(
    model: LanguageModel,
    continuations: Continuations,
    lengths: Collection[int],
    count: int,
    joined_words: bool = False,
) -> dict[str, float]:
    """Up to `count` texts, best first, with the log-probability that the next words are exactly those."""
    pieces, marks_ends = model.word_pieces, model.word_pieces.marks_ends
    marked, inner = pieces.marked.to(model.device), pieces.inner.to(model.device)
    joining = (pieces.joiners | pieces.endings).to(model.device) & joined_words
    live, most = [_Hypothesis(0.0, (), 0, False)], max(lengths)
    found: dict[str, float] = {}

    def finish(hypothesis: _Hypothesis, score: float) -> None:
        if hypothesis.is_whole and hypothesis.words in lengths:
            text = _SPACED_JOINER.sub(r"\1", model.text_of(hypothesis.path))
            found[text] = max(score, found.get(text, _NEVER))

    def floor() -> float:
        # A score only falls as pieces are added, so what is out of the best now stays out.
        return sorted(found.values())[-count] if len(found) >= count else _NEVER

    def grown(parent: _Hypothesis, piece: int, score: float) -> _Hypothesis:
        is_joiner = bool(pieces.joiners[piece])
        # Where ends are marked, a joiner opens the last word again.
        words = parent.words + int(pieces.marked[piece]) - (is_joiner and marks_ends)
        is_whole = not is_joiner and not (marks_ends and pieces.inner[piece])
        return _Hypothesis(score, (*parent.path, piece), words, is_whole)

    for step in range(most + _EXTRA_PIECES + 1):
        # Shape: (live, vocabulary)
        table = continuations.next_log_probabilities([hypothesis.path for hypothesis in live])
        if not marks_ends:
            # "the pan" is whole only if no more letters follow, as they do in "the pancake".
            goes_on = (table.exp() @ (inner | joining).to(table.dtype)).clamp(max=1 - 1e-6)
            for hypothesis, whole in zip(live, (-goes_on).log1p().tolist(), strict=True):
                finish(hypothesis, hypothesis.score + whole)
        if step == most + _EXTRA_PIECES:
            break
        # Shape of each: (live, 1)
        words = torch.tensor([[one.words] for one in live], device=table.device)
        is_whole = torch.tensor([[one.is_whole] for one in live], device=table.device)
        if marks_ends:
            allowed = (marked | (inner & (step < most + _EXTRA_PIECES - 1))) & (words < most)
        else:
            allowed = (marked & (words < most) & (is_whole | (words == 0))) | (inner & (words > 0))
        allowed |= joining & is_whole
        totals = table.masked_fill_(~allowed, _NEVER) + table.new_tensor([[one.score] for one in live])
        scores, cells = totals.flatten().topk(min(count * (1 + marks_ends), totals.numel()))
        least = floor()
        extended = [
            grown(live[cell // totals.size(1)], cell % totals.size(1), score)
            for score, cell in zip(scores.tolist(), cells.tolist(), strict=True)
            if score > least
        ]
        if marks_ends:
            for hypothesis in extended:
                finish(hypothesis, hypothesis.score)
            # One that has all its words can go on only through a joiner.
            least = floor()
            full = [one for one in extended if joined_words and one.words == most and one.score > least]
            extended = [one for one in extended if one.words < most][:count] + full
        live = extended
        if not live:
            break
    return dict(sorted(found.items(), key=lambda item: -item[1])[:count])
