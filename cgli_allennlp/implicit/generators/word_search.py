"""Beam search for the likeliest continuations of so many whole words."""

import re
from collections.abc import Collection, Sequence
from itertools import count as count_from
from typing import NamedTuple

import torch
from more_itertools import split_into
from torch import Tensor

from cgli_allennlp.implicit.network.continuations import Continuations, Path
from cgli_allennlp.implicit.network.language_model import JOINER, LanguageModel, WordPieces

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
    gaps: Sequence[tuple[Continuations, Collection[int]]],
    count: int,
    joined_words: bool = False,
    openers: Collection[str] = (),
) -> list[dict[str, float]]:
    """Returns up to `count` texts for each of `gaps`, which gives a text and the numbers of words to try.

    They are best first, with the log-probability that the next words are exactly those. The beams advance
    together, so a step is one batch and waits for the device twice. With `openers`, each text starts with the
    first piece of one of those.
    """
    pieces = model.word_pieces
    opening = torch.full_like(pieces.marked, not openers)
    opening[[model.reference_path(word)[0] for word in openers]] = True
    joining = (pieces.joiners | pieces.endings) & joined_words
    masks = _Masks(*(mask.to(model.device) for mask in (pieces.marked, pieces.inner, joining, opening)))
    beams = [_Beam(model, text, lengths, count, joined_words) for text, lengths in gaps]
    for step in count_from():
        if not (active := [beam for beam in beams if beam.live]):
            break
        tables = model.reader.next_log_probabilities(
            [(beam.text, [one.path for one in beam.live]) for beam in active]
        )
        scores, cells = zip(
            *(beam.choose(table, masks, step) for beam, table in zip(active, tables, strict=True)),
            strict=True,
        )
        for beam, own_scores, own_cells in zip(active, _lists(scores), _lists(cells), strict=True):
            beam.advance(own_scores, own_cells)
    return [dict(sorted(beam.found.items(), key=lambda item: -item[1])[:count]) for beam in beams]


def _lists(tensors: Sequence[Tensor]) -> list[list]:
    return list(split_into(torch.cat(list(tensors)).tolist(), map(len, tensors)))


class _Masks(NamedTuple):
    """Those of `WordPieces`, on the model's device."""

    marked: Tensor
    inner: Tensor
    joining: Tensor
    opening: Tensor


class _Beam:
    def __init__(
        self,
        model: LanguageModel,
        text: Continuations,
        lengths: Collection[int],
        count: int,
        joined_words: bool,
    ) -> None:
        self.text, self.live = text, [_Hypothesis(0.0, (), 0, False)]
        self.found: dict[str, float] = {}
        self._model, self._lengths, self._count, self._joined_words = model, lengths, count, joined_words
        self._pieces: WordPieces = model.word_pieces
        self._most = max(lengths)

    def choose(self, table: Tensor, masks: _Masks, step: int) -> tuple[Tensor, Tensor]:
        """Returns each hypothesis's chance of being whole and then the best scores, and the best cells.

        `table` has the shape (live, vocabulary).
        """
        marked, inner, joining, opening = masks
        marks_ends, last = self._pieces.marks_ends, self._most + _EXTRA_PIECES
        # "the pan" is whole only if no more letters follow, as they do in "the pancake".
        goes_on = table.new_zeros(len(table)) if marks_ends else (table.exp() * (inner | joining)).sum(1)
        # Shape of each: (live, 1)
        words = torch.tensor([[one.words] for one in self.live], device=table.device)
        is_whole = torch.tensor([[one.is_whole] for one in self.live], device=table.device)
        if marks_ends:
            allowed = (marked | (inner & (step < last - 1))) & (words < self._most)
        else:
            allowed = (marked & (words < self._most) & (is_whole | (words == 0))) | (inner & (words > 0))
        allowed = allowed | (joining & is_whole) if step else allowed & opening
        totals = table.masked_fill(~allowed, _NEVER) + table.new_tensor([[one.score] for one in self.live])
        wanted = self._count * (1 + marks_ends) if step < last else 0
        scores, cells = totals.flatten().topk(min(wanted, totals.numel()))
        return torch.cat([(-goes_on.clamp(max=1 - 1e-6)).log1p(), scores]), cells

    def advance(self, scores: list[float], cells: list[int]) -> None:
        """Takes what `choose` returned."""
        size = len(self._pieces.marked)
        if not self._pieces.marks_ends:
            for hypothesis, whole in zip(self.live, scores, strict=False):
                self._finish(hypothesis, hypothesis.score + whole)
        least = self._floor()
        extended = [
            self._grown(self.live[cell // size], cell % size, score)
            for score, cell in zip(scores[len(self.live) :], cells, strict=True)
            if score > least
        ]
        if self._pieces.marks_ends:
            for hypothesis in extended:
                self._finish(hypothesis, hypothesis.score)
            # One that has all its words can go on only through a joiner.
            least = self._floor() if self._joined_words else float("inf")
            full = [one for one in extended if one.words == self._most and one.score > least]
            extended = [one for one in extended if one.words < self._most][: self._count] + full
        self.live = extended

    def _finish(self, hypothesis: _Hypothesis, score: float) -> None:
        if hypothesis.is_whole and hypothesis.words in self._lengths:
            text = _SPACED_JOINER.sub(r"\1", self._model.text_of(hypothesis.path))
            self.found[text] = max(score, self.found.get(text, _NEVER))

    def _floor(self) -> float:
        # A score only falls as pieces are added, so what is out of the best now stays out.
        return sorted(self.found.values())[-self._count] if len(self.found) >= self._count else _NEVER

    def _grown(self, parent: _Hypothesis, piece: int, score: float) -> _Hypothesis:
        marks_ends = self._pieces.marks_ends
        is_marked, is_inner, is_joiner = self._pieces.kinds[piece]
        # Where ends are marked, a joiner opens the last word again.
        words = parent.words + is_marked - (is_joiner and marks_ends)
        return _Hypothesis(score, (*parent.path, piece), words, not (is_joiner or (marks_ends and is_inner)))
