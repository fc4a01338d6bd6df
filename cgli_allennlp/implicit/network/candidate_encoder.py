"""Reads a gap's text and all its candidates in one pass of a DeBERTa encoder."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from allennlp.common import FromParams
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from cgli_allennlp.implicit.types import Cloze
from cgli_allennlp.io.errors import InputError
from cgli_allennlp.modules.encoders.architectures import run_deberta_layers
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.transformer import Transformer

# Each candidate has its own copy of so many pieces after the gap, which shows whether the sentence can go on.
_OWN_PIECES = 2
# The positions that the text leaves free for a candidate.
_GAP_WIDTH = 2
# The branches that are no candidate: the text, and the part of it that candidates have their own copy of.
_TEXT, _COPIED = 0, -1
# About 1.2 GB at a width of 768.
_MAX_CACHED_PIECES = 400_000


class _Layout(NamedTuple):
    """The text with nothing in its gap, and after it a branch for each candidate."""

    # Each piece's id, position and branch.
    pieces: tuple[tuple[int, int, int], ...]
    # Where each candidate's first and last pieces are.
    marks: tuple[tuple[int, int], ...]


class CandidateEncoder(nn.Module, FromParams):
    """Gives each candidate two logits: that the writer meant it, and that readers find it plausible.

    Every candidate has the gap's position, and attends to the text and to itself. Nothing else attends to it,
    so candidates do not move each other.

    # Parameters

    transformer : The model's `encoder`. It is no key of this part of a config.
    layers : How many of its layers to keep. By default, all.
    frozen_layers : How many of those stay as they are. By default, all.
    adapter_rank : The others get LoRA adapters of this rank. With 0 they are trained in full.
    pieces_before, pieces_after : How many word pieces it reads on each side of the gap.
    """

    def __init__(
        self,
        transformer: Transformer,
        layers: int | None = None,
        frozen_layers: int | None = None,
        adapter_rank: int = 0,
        pieces_before: int = 64,
        pieces_after: int = 24,
    ) -> None:
        super().__init__()
        config = transformer.network.config
        if config.model_type != "deberta-v2" or config.position_biased_input:
            raise ConfigurationError(
                "Candidates are read by their relative positions. Name a DeBERTa-v3 encoder."
            )
        depth = len(transformer.network.encoder.layer) if layers is None else layers
        self._stack = LayerStack(transformer, depth, depth if frozen_layers is None else frozen_layers)
        self._stack.add_adapters(adapter_rank)
        # These serve the frozen layers too, whose output is remembered.
        for name, weight in transformer.network.encoder.named_parameters():
            if not name.startswith("layer."):
                weight.requires_grad_(False)
        # In a tuple, since the model saves its weights.
        self._transformer = (transformer,)
        self._before, self._after = pieces_before, pieces_after
        self.scale = nn.BatchNorm1d(transformer.hidden_size, momentum=0.05, affine=False)
        self.head = nn.Linear(transformer.hidden_size, 2)
        for weight in self.head.parameters():
            nn.init.zeros_(weight)
        self._remembered: dict[_Layout, Tensor] = {}

    def forward(self, gaps: Sequence[tuple[Cloze, Sequence[str]]], remember: bool = False) -> Tensor:
        """Returns the logits of all the candidates of `gaps`, in the shape (candidates, 2).

        With `remember`, the frozen layers need not read these gaps again.
        """
        layouts = [self._lay_out(*gap) for gap in gaps if gap[1]]
        if not layouts:
            return self.head(self.head.weight[:0])
        states = self._frozen_states(layouts, remember)
        if self._stack.frozen_layers < self._stack.depth:
            states = self._run(layouts, states, self._stack.frozen_layers, self._stack.depth)
        pooled = [
            own[torch.tensor(layout.marks)].mean(1) for layout, own in zip(layouts, states, strict=True)
        ]
        return self.head(self._standardized(torch.cat(pooled).float())).float()

    def _standardized(self, states: Tensor) -> Tensor:
        """Scales by the running figures, so that a penalty on the head treats all dimensions alike."""
        if self.training and self.head.weight.requires_grad and len(states) > 1:
            self.scale(states.detach())
        mean, variance = self.scale.get_buffer("running_mean"), self.scale.get_buffer("running_var")
        return (states - mean) / (variance + self.scale.eps).sqrt()

    def _lay_out(self, cloze: Cloze, candidates: Sequence[str]) -> _Layout:
        (transformer,) = self._transformer
        special, encode = transformer.tokenizer, transformer.piece_ids
        title = encode(cloze.title + ".")[: self._before // 4] if cloze.title else []
        left = [special.cls_token_id, *title, *encode(f"{cloze.context} {cloze.left}")[-self._before :]]
        right = [*encode(cloze.following)[: self._after], special.sep_token_id]
        pieces = [(piece, position, _TEXT) for position, piece in enumerate(left)]
        pieces += [
            (piece, len(left) + _GAP_WIDTH + index, _COPIED if index < _OWN_PIECES else _TEXT)
            for index, piece in enumerate(right)
        ]
        marks = []
        for branch, text in enumerate(candidates, 1):
            own = encode(text) or [special.unk_token_id]
            if len(own) > self._before:
                raise InputError(f'the candidate "{text[:40]}" has {len(own)} word pieces. Give a few words.')
            marks.append((len(pieces), len(pieces) + len(own) - 1))
            pieces += [
                (piece, at, branch) for at, piece in enumerate([*own, *right[:_OWN_PIECES]], len(left))
            ]
        return _Layout(tuple(pieces), tuple(marks))

    @torch.no_grad()
    def _frozen_states(self, layouts: Sequence[_Layout], remember: bool) -> list[Tensor]:
        (transformer,) = self._transformer
        network, device = transformer.network, transformer.device
        new = [layout for layout in dict.fromkeys(layouts) if layout not in self._remembered]
        found: dict[_Layout, Tensor] = {}
        if new:
            was_training = network.training
            network.eval()
            ids = [torch.tensor([piece for piece, *_ in layout.pieces]) for layout in new]
            embedded = network.embeddings(pad_sequence(ids, batch_first=True).to(device))
            inputs = [row[: len(own)] for row, own in zip(embedded, ids, strict=True)]
            found = dict(zip(new, self._run(new, inputs, 0, self._stack.frozen_layers), strict=True))
            network.train(was_training)
            if remember and sum(map(len, self._remembered.values())) < _MAX_CACHED_PIECES:
                # A copy, since a row would keep its whole batch alive.
                self._remembered.update((layout, states.clone()) for layout, states in found.items())
        return [found[one] if one in found else self._remembered[one].to(device) for one in layouts]

    def _run(
        self, layouts: Sequence[_Layout], states: Sequence[Tensor], start: int, stop: int
    ) -> list[Tensor]:
        (transformer,) = self._transformer
        encoder = transformer.network.encoder
        reach = 1 + max(position for layout in layouts for _, position, _ in layout.pieces)

        def run(rows: Tensor, is_real: Tensor | None) -> Tensor:
            hidden, positions, branches = rows[..., :-2], rows[..., -2].long(), rows[..., -1]
            is_seen = (branches[:, None] == _TEXT) | (branches[:, None] == branches[..., None])
            if is_real is not None:
                is_seen = is_seen & is_real[:, None]
            return _run_layers(encoder, encoder.layer[start:stop], hidden, positions, is_seen, reach)

        # Each piece's position and branch ride beside its state, to be padded with it.
        rows = [
            torch.cat([own, own.new_tensor([piece[1:] for piece in layout.pieces])], 1)
            for layout, own in zip(layouts, states, strict=True)
        ]
        return transformer.in_batches(run, rows)


def _run_layers(
    encoder: Any, layers: Iterable[Any], hidden: Tensor, positions: Tensor, is_seen: Tensor, reach: int
) -> Tensor:
    """The encoder's own `forward` gives all the rows of a batch the same positions."""
    distances = positions[..., None] - positions[:, None]
    if encoder.position_buckets > 0:
        distances = make_log_bucket_position(
            distances, encoder.position_buckets, encoder.max_relative_positions
        )
    # Shape: (1, rows * heads, length, length), which is the only one that lets rows differ.
    heads = encoder.layer[0].attention.self.num_attention_heads
    distances = distances.long().repeat_interleave(heads, 0)[None]
    return run_deberta_layers(encoder, layers, hidden, is_seen[:, None], distances, reach).float()
