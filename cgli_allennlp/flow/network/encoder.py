"""Reads the title, the supplies and the steps as one text, and gives each word a vector."""

import re
from bisect import bisect_left, bisect_right
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from cgli_allennlp.flow.network.layers import Context, means
from cgli_allennlp.flow.types import Instructions
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.transformer import Pair, Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import Span
from cgli_allennlp.text.words import root

_WORD = re.compile(r"\w[\w\u0300-\u036f]*(?:['\u2019-]\w+)*|\S")
_TITLE, _SUPPLY, _STEP = range(3)
# About 3 GB at a width of 768.
_MOST_CACHED_PIECES = 500_000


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
        self._starts = [bisect_left(self._spans, (one,)) for one in range(len(self.segments) + 2)]
        self.texts = [self.segments[segment][start:end] for segment, start, end in self._spans]
        self.stems = [root(text.lower().rpartition("-")[2] or text) for text in self.texts]

    def __len__(self) -> int:
        return len(self._spans)

    def in_segment(self, segment: int) -> range:
        """Returns the words of a `segment`, which is the title, a supply or a sentence."""
        return range(self._starts[segment], self._starts[segment + 1])

    def in_supply(self, supply: int) -> range:
        """Returns the words of one line of the list of supplies."""
        return self.in_segment(1 + supply)

    def in_sentence(self, sentence: int) -> range:
        """Returns the words of one sentence."""
        return self.in_segment(self.first_sentence + sentence)

    def within(self, span: Span) -> range:
        """Returns the words that a span of a sentence touches, or the nearest one."""
        first = self.at(self.first_sentence + span.sentence, span.start)
        return range(first, self.at(self.first_sentence + span.sentence, span.end - 1) + 1)

    def at(self, segment: int, offset: int) -> int:
        """Returns the last word of a `segment` that starts at or before `offset`, or else its first word."""
        return max(bisect_right(self._spans, (segment, offset + 1)) - 1, self.in_segment(segment).start)

    def span(self, words: range) -> Span:
        """Returns the characters that these `words` of one sentence cover."""
        first, last = self._spans[words[0]], self._spans[words[-1]]
        return Span(first.sentence - self.first_sentence, first.start, last.end)


@dataclass(frozen=True)
class Encoding:
    """Holds the words of one text, with their vectors."""

    words: Words
    # Shape: (words, size)
    vectors: Tensor
    # Unit vectors for comparing meanings without training. Shape: (2, words, hidden)
    meanings: Tensor
    # The transformer's own, from two layers. Shape: (words, 2 * hidden)
    states: Tensor


class _Window(NamedTuple):
    pair: Pair
    # The positions in the pair for which this window has the most context.
    kept: slice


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
        # On a CPU, the transformer's own dropout takes a quarter of the training time.
        transformer.set_dropout(0)
        self._window = min(window, transformer.max_pair_pieces)
        self.projection = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * transformer.hidden_size, size))
        self.segment_kind = nn.Embedding(3, size)
        nn.init.normal_(self.segment_kind.weight, std=0.1)
        self.context = Context(size, dropout)
        self._cache: dict[tuple[int, ...], Tensor] = {}
        self._cached_pieces = 0

    def forward(self, texts: Sequence[Instructions]) -> list[Encoding]:
        """Returns the encoding of each of the `texts`, whose windows share transformer calls."""
        stack, numbered = self._stack, list(map(Words, texts))
        pieces = list(map(self._pieces, numbered))
        windows = [list(self._windows(ids)) for ids, _ in pieces]
        flat = [window for own in windows for window in own]
        states = self._states([window.pair for window in flat])
        kept = (both[:, window.kept] for window, both in zip(flat, states, strict=True))
        return [
            self._encoding(words, *own, stack.normalized(torch.cat(list(islice(kept, len(parts))), dim=1)))
            for words, own, parts in zip(numbered, pieces, windows, strict=True)
        ]

    def _states(self, pairs: list[Pair]) -> list[Tensor]:
        """Returns the last frozen layer's states and the top one's. Shape of each: (2, pieces, hidden)"""
        if not self._cache and (
            not self.training or any(one.requires_grad for one in self.transformer.parameters())
        ):
            return self._computed(pairs, use_cache=self.training)
        # No adapter learns in this run, so it reads each window once, for validation too.
        missing = {tuple(pair.ids): pair for pair in pairs if tuple(pair.ids) not in self._cache}
        computed = dict(zip(missing, self._computed(list(missing.values()), use_cache=False), strict=True))
        for ids, states in computed.items():
            if self._cached_pieces < _MOST_CACHED_PIECES:
                self._cache[ids] = states
                self._cached_pieces += len(ids)
        return [ChainMap(computed, self._cache)[tuple(pair.ids)] for pair in pairs]

    def _computed(self, pairs: list[Pair], use_cache: bool) -> list[Tensor]:
        frozen = self._stack.frozen_outputs(pairs, use_cache)
        top = self._stack.run(frozen, self._stack.frozen_layers, self._stack.depth)
        return list(map(torch.stack, zip(frozen, top, strict=True)))

    def _encoding(self, words: Words, ids: list[int], groups: list[list[int]], hidden: Tensor) -> Encoding:
        # Shape of each: (pieces, hidden)
        lower, upper = hidden.float()
        states = means(torch.cat([lower, upper], dim=-1), groups)
        kinds = torch.full((len(words),), _STEP, device=states.device)
        kinds[: words.in_sentence(0).start] = _SUPPLY
        kinds[: words.in_segment(0).stop] = _TITLE
        with torch.no_grad():
            alone = self.transformer.network.get_input_embeddings().weight[ids]
            # ELECTRA's embeddings may be narrower than its layers.
            alone = nn.functional.pad(alone, (0, lower.size(1) - alone.size(1)))
            meanings = torch.stack([means(one, groups) for one in (alone, lower)])
            meanings = nn.functional.normalize(meanings - meanings.mean(1, keepdim=True), dim=-1)
        return Encoding(
            words, self.context(self.projection(states) + self.segment_kind(kinds)), meanings, states
        )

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

    def _windows(self, ids: list[int]) -> Iterator[_Window]:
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
        for start, first, stop in zip(starts, bounds, bounds[1:], strict=False):
            pair = self.transformer.pair([], ids[start : start + length])
            yield _Window(pair, slice(pair.second_start + first - start, pair.second_start + stop - start))
