"""An encoder whose transformer work is shared by all steps, and in its lower layers by all entities."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.encoders.entity_tracker import EntityReader, PieceMatcher, StepTracker
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.encoders.relations import NAMES_IT, UNRELATED, piece_relations
from cgli_allennlp.modules.step_encoder import BatchingStepEncoder, StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Pair, Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT, Span


class _Input(NamedTuple):
    pair: Pair
    spans: list[Span]
    # Shape: (pieces,). Where the prompt's and the sentences' pieces are in the pair.
    positions: Tensor
    # Shape: (entities, pieces)
    relations: Tensor


@StepEncoder.register("shared_pass")
class SharedPass(BatchingStepEncoder):
    """Reads a passage once, and follows each entity through it with small layers.

    # Parameters

    layers : How many of the transformer's layers to keep. By default all are kept.
    frozen_layers : How many of the lowest layers get no adapter, and so run once for a text in training.
    entity_layers : How many of the highest layers run once per entity, with its mentions marked.
    adapter_rank : The LoRA rank of the layers that are not frozen. With 0 they are trained in full.
    size : The width of the new layers, which is a multiple of 4.
    dropout : The dropout in the new layers.
    """

    reads_prompt = True

    def __init__(
        self,
        transformer: Transformer,
        layers: int | None = None,
        frozen_layers: int = 0,
        entity_layers: int = 0,
        adapter_rank: int = 16,
        size: int = 256,
        dropout: float = 0.2,
    ) -> None:
        super().__init__(transformer)
        self._stack = LayerStack(transformer, layers, frozen_layers)
        if not 0 <= entity_layers <= self._stack.depth - frozen_layers:
            raise ConfigurationError(
                "Entity layers must learn. Keep entity_layers <= layers - frozen_layers."
            )
        self._stack.add_adapters(adapter_rank)
        self._size = size
        self._entity_layers = entity_layers
        if entity_layers:
            self.marker = torch.nn.Embedding(NAMES_IT + 1, transformer.hidden_size)
            torch.nn.init.normal_(self.marker.weight, std=0.1)
            self.marker.weight.data[UNRELATED] = 0
        self.reader = EntityReader(transformer.hidden_size, transformer.embedding_size, size, dropout)
        self.tracker = StepTracker(size, dropout)
        self.matcher = PieceMatcher(size, self.piece_dim, dropout)

    @property
    def state_dim(self) -> int:
        return self._size

    @property
    def piece_dim(self) -> int:
        return self._size // 2

    def copies(self, passage: Passage) -> int:
        return len(passage.entities) if self._entity_layers else 1

    def encode_together(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        stack, inputs = self._stack, list(map(self._input, passages))
        split = stack.depth - self._entity_layers
        hidden = stack.frozen_outputs([one.pair for one in inputs], use_cache=self.training)
        hidden = stack.run(hidden, stack.frozen_layers, split)
        if self._entity_layers:
            marked = [
                row for one, rows in zip(inputs, hidden, strict=True) for row in self._marked(one, rows)
            ]
            hidden = stack.run(marked, split, stack.depth)
        rows = iter(hidden)
        for passage, one in zip(passages, inputs, strict=True):
            # Shape: (entities, or 1 with no entity layers, pieces, hidden)
            own = torch.stack(list(islice(rows, self.copies(passage))))[:, one.positions]
            yield self._track(passage, one, stack.normalized(own))

    def _input(self, passage: Passage) -> _Input:
        (ids, spans), device = self.transformer.split(passage), self.transformer.device
        prompt_length = sum(span.sentence == PROMPT for span in spans)
        pair = self.transformer.pair(ids[:prompt_length], ids[prompt_length:])
        text_end = pair.second_start + len(ids) - prompt_length
        positions = [*range(1, 1 + prompt_length), *range(pair.second_start, text_end)]
        return _Input(
            pair,
            spans,
            torch.tensor(positions, dtype=torch.long).to(device, non_blocking=True),
            piece_relations(passage, spans).to(device, non_blocking=True),
        )

    def _marked(self, one: _Input, hidden: Tensor) -> Tensor:
        """Returns a copy of the states for each entity, with its mentions marked."""
        # Shape: (entities, length)
        marks = one.relations.new_zeros(len(one.relations), len(hidden))
        marks[:, one.positions] = one.relations
        return hidden + self.marker(marks)

    def _track(self, passage: Passage, one: _Input, hidden: Tensor) -> StepEncoding:
        # Shape: (pieces,)
        sentences = torch.tensor([span.sentence for span in one.spans], dtype=torch.long)
        sentences = sentences.to(hidden.device, non_blocking=True)
        names = self.transformer.name_embeddings(passage.entities)
        pieces, entities = self.reader(hidden, names, one.relations)
        in_step = sentences == torch.arange(len(passage.sentences), device=hidden.device).unsqueeze(1)
        # Shape: (entities, states, size)
        states = self.tracker(pieces, entities, one.relations, in_step)
        visible = torch.ones(states.size(1), 1 + len(one.spans), dtype=torch.bool)
        return StepEncoding(states, self.matcher(pieces, states, sentences), visible, one.spans)
