"""Reads the title, the supplies and the steps as one text, and gives each word a vector."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from itertools import groupby, pairwise

import torch
from torch import Tensor, nn

from cgli_allennlp.flow.network.layers import Context, means
from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.words import root

_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['\u2019-]\w+)*|\S")
_TITLE, _SUPPLY, _STEP = range(3)


class Words:
    """Numbers the words of the title, of each supply and of each sentence, in that order."""

    def __init__(self, instructions: Instructions) -> None:
        self.instructions = instructions
        self.segments = (instructions.title, *instructions.supplies, *instructions.sentences)
        self.first_sentence = 1 + len(instructions.supplies)
        # These spans count segments, and not sentences.
        self._spans = [
            Span(index, *word.span())
            for index, text in enumerate(self.segments)
            for word in _WORD.finditer(text)
        ]
        self.texts = [self.segments[segment][start:end] for segment, start, end in self._spans]
        self.stems = [root(text.lower().rpartition("-")[2] or text) for text in self.texts]

    def __len__(self) -> int:
        return len(self._spans)

    def in_segment(self, segment: int) -> range:
        return range(*(bisect_left(self._spans, (one,)) for one in (segment, segment + 1)))

    def in_supply(self, supply: int) -> range:
        return self.in_segment(1 + supply)

    def in_sentence(self, sentence: int) -> range:
        return self.in_segment(self.first_sentence + sentence)

    def within(self, span: Span) -> range:
        """Returns the words that a span of a sentence touches, or the nearest one."""
        first = self.at(self.first_sentence + span.sentence, span.start)
        return range(first, self.at(self.first_sentence + span.sentence, span.end - 1) + 1)

    def at(self, segment: int, offset: int) -> int:
        return max(bisect_right(self._spans, (segment, offset + 1)) - 1, self.in_segment(segment).start)

    def span(self, words: range) -> Span:
        first, last = self._spans[words[0]], self._spans[words[-1]]
        return Span(first.sentence - self.first_sentence, first.start, last.end)


@dataclass(frozen=True)
class Encoding:
    words: Words
    # Shape: (words, size)
    vectors: Tensor
    # Unit vectors for comparing meanings without training. Shape: (2, words, hidden)
    meanings: Tensor


class WordEncoder(nn.Module):
    """Runs the transformer over overlapping windows, and a BiLSTM over the whole text."""

    def __init__(
        self,
        transformer: Transformer,
        layers: int | None,
        frozen_layers: int,
        adapter_rank: int,
        window: int,
        size: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self._stack = LayerStack(transformer, layers, frozen_layers)
        self._stack.add_adapters(adapter_rank)
        for module in transformer.modules():
            # On a CPU, the transformer's own dropout takes a quarter of the training time.
            if isinstance(module, nn.Dropout):
                module.p = 0
        self._window = min(window, transformer.max_pair_pieces)
        self.projection = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * transformer.hidden_size, size))
        self.segment_kind = nn.Embedding(3, size)
        nn.init.normal_(self.segment_kind.weight, std=0.1)
        self.context = Context(size, dropout)

    def forward(self, instructions: Instructions) -> Encoding:
        words = Words(instructions)
        ids, groups = self._pieces(words)
        lower, upper = self._hidden(ids)
        vectors = self.projection(means(torch.cat([lower, upper], dim=-1), groups))
        kinds = torch.full((len(words),), _STEP, device=vectors.device)
        kinds[: words.in_sentence(0).start] = _SUPPLY
        kinds[: words.in_segment(0).stop] = _TITLE
        with torch.no_grad():
            alone = self.transformer.network.get_input_embeddings().weight[ids]
            meanings = torch.stack([means(one, groups) for one in (alone, lower)])
            meanings = nn.functional.normalize(meanings - meanings.mean(1, keepdim=True), dim=-1)
        return Encoding(words, self.context(vectors + self.segment_kind(kinds)), meanings)

    def _pieces(self, words: Words) -> tuple[list[int], list[list[int]]]:
        """Returns the text's word pieces, and the positions of each word's."""
        pieces = self.transformer.split(Passage(words.segments, ()))
        ids: list[int] = []
        groups: list[list[int]] = [[] for _ in range(len(words))]
        stop, semicolon = self.transformer.piece_ids(".")[-1:], self.transformer.piece_ids(";")[-1:]
        for segment, own in groupby(zip(*pieces, strict=True), key=lambda piece: piece[1].sentence):
            if not words.in_segment(segment):
                continue
            for piece, span in own:
                groups[words.at(segment, max(span.end - 1, 0))].append(len(ids))
                ids.append(piece)
            if not words.segments[segment].rstrip().endswith((".", "!", "?", ":")):
                ids += semicolon if 0 < segment < words.first_sentence - 1 else stop
        return ids or stop, groups

    def _hidden(self, ids: list[int]) -> tuple[Tensor, Tensor]:
        """Returns the frozen and the top layers' states. Shape of each: (pieces, hidden)"""
        overlap = self._window // 8
        count = max(-(-(len(ids) - overlap) // (self._window - overlap)), 1)
        length = min(-(-(len(ids) + (count - 1) * overlap) // count), len(ids))
        starts = [(len(ids) - length) * index // max(count - 1, 1) for index in range(count)]
        # A piece takes its state from the window in which it has more context.
        bounds = [
            0,
            *((start + later + length) // 2 for start, later in pairwise(starts)),
            len(ids),
        ]
        lower, upper = [], []
        for start, first, stop in zip(starts, bounds, bounds[1:], strict=False):
            pair = self.transformer.pair([], ids[start : start + length])
            frozen = self._stack.frozen_output(pair, remember=self.training)
            kept = slice(pair.second_start + first - start, pair.second_start + stop - start)
            lower.append(frozen[0, kept])
            upper.append(self._stack.run(frozen, self._stack.frozen_layers, self._stack.depth)[0, kept])
        return torch.cat(lower).float(), torch.cat(upper).float()
