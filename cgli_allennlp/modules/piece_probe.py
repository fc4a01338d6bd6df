"""Gives each word piece of a text one vector, however many of a transformer's calls and rows read it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate, groupby
from typing import Any, NamedTuple

import torch
from torch import Tensor

from cgli_allennlp.modules.transformer import Pieces, Transformer
from cgli_allennlp.text.spans import PROMPT


class _Stretch(NamedTuple):
    """A passage's prompt, or its sentences. Each piece is one character, so that strings do the searching."""

    text: str
    # Where each sentence starts, and where the last ends.
    borders: list[int]
    # The index of its first piece among all the pieces.
    offset: int


class PieceProbe:
    """Stands between the embeddings and the layers of `transformer`, for the pieces of some `texts`.

    It comes after the embeddings' layer norm. Before it, neither scaling a vector nor adding to all its
    numbers may change anything, and those are the two things that the toolkit's interpreters measure.
    """

    def __init__(self, transformer: Transformer, texts: Sequence[Pieces]) -> None:
        self._table = transformer.network.get_input_embeddings()
        parts = getattr(transformer.network, "embeddings", self._table).modules()
        self._output = next((part for part in parts if isinstance(part, torch.nn.LayerNorm)), self._table)
        ids = [piece for text in texts for piece in text.ids]
        with torch.no_grad():
            rows = self._table.weight[ids]
            # Shape: (pieces, embedding)
            self.embeddings: Tensor = rows if self._output is self._table else self._output(rows)
        self._prompts: list[_Stretch] = []
        self._bodies: list[_Stretch] = []
        offset = 0
        for text in texts:
            for is_prompt, spans in groupby(text.spans, lambda span: span.sentence == PROMPT):
                lengths = (len(list(own)) for _, own in groupby(spans, lambda span: span.sentence))
                borders = list(accumulate(lengths, initial=0))
                stretch = _Stretch(_characters(ids[offset : offset + borders[-1]]), borders, offset)
                (self._prompts if is_prompt else self._bodies).append(stretch)
                offset += borders[-1]

    @contextmanager
    def replaced_by(self, embeddings: Tensor) -> Iterator[None]:
        """Moves every occurrence of each piece by as much as `embeddings` differ from the piece's own."""
        changes, rows = embeddings - self.embeddings, list[list[int]]()

        def note_rows(_: Any, inputs: tuple[Tensor, ...]) -> None:
            rows[:] = inputs[0].reshape(-1, inputs[0].size(-1)).tolist()

        def add_changes(_: Any, __: Any, hidden: Tensor) -> Tensor:
            # Shape: (rows, length, pieces)
            shares = torch.stack(list(map(self._shares, rows))).to(changes.device)
            with torch.autocast(changes.device.type, enabled=False):
                return hidden + (shares @ changes).view_as(hidden).to(hidden.dtype)

        with (
            self._table.register_forward_pre_hook(note_rows),
            self._output.register_forward_hook(add_changes),
        ):
            yield

    def _shares(self, ids: list[int]) -> Tensor:
        """Says which piece each position of a row reads. Shape: (length, pieces)"""
        row, shares = _characters(ids), torch.zeros(len(ids), len(self.embeddings))
        for stretches in (self._bodies, self._prompts):
            runs = [run for stretch in stretches for run in _runs_in(row, stretch)]
            longest = max((len(text) for text, _ in runs), default=0)
            if longest:
                text = next(text for text, _ in runs if len(text) == longest)
                # A question comes before the text, and a window that the text repeats could be either one.
                start, firsts = row.rfind(text), [first for other, first in runs if other == text]
                steps = torch.arange(longest)
                for first in firsts:
                    shares[start + steps, first + steps] += 1 / len(firsts)
                row = row[:start]
        return shares


def _runs_in(row: str, stretch: _Stretch) -> Iterator[tuple[str, int]]:
    """Yields the longest run of whole sentences that `row` has from each sentence on, and its first piece."""
    for index, start in enumerate(stretch.borders):
        run = ""
        for end in stretch.borders[index + 1 :]:
            if stretch.text[start:end] not in row:
                break
            run = stretch.text[start:end]
        yield run, stretch.offset + start


def _characters(ids: Sequence[int]) -> str:
    return "".join(map(chr, ids))
