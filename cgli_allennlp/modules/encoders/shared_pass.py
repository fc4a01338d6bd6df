"""An encoder whose transformer work is shared by all steps, and in its lower layers by all entities."""

import torch
from allennlp.common.checks import ConfigurationError
from torch import Tensor

from cgli_allennlp.modules.encoders.entity_tracker import EntityReader, PieceMatcher, StepTracker
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.encoders.relations import NAMES_IT, UNRELATED, piece_relations
from cgli_allennlp.modules.step_encoder import StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Transformer
from cgli_allennlp.text.passage import Passage
from cgli_allennlp.text.spans import PROMPT


@StepEncoder.register("shared_pass")
class SharedPass(StepEncoder):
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
        self.reader = EntityReader(transformer.hidden_size, size, dropout)
        self.tracker = StepTracker(size, dropout)
        self.matcher = PieceMatcher(size, self.piece_dim, dropout)

    @property
    def state_dim(self) -> int:
        return self._size

    @property
    def piece_dim(self) -> int:
        return self._size // 2

    def forward(self, passage: Passage) -> StepEncoding:
        (ids, spans), device = self.transformer.split(passage), self.transformer.device
        # Shape: (pieces,)
        sentences = torch.tensor([span.sentence for span in spans], dtype=torch.long, device=device)
        # Shape: (entities, pieces)
        relations = piece_relations(passage, spans).to(device)
        # Shape: (entities, or 1 with no entity layers, pieces, hidden)
        hidden = self._encode(ids, sum(span.sentence == PROMPT for span in spans), relations)
        pieces, entities = self.reader(hidden, self._name_embeddings(passage), relations)
        in_step = sentences == torch.arange(len(passage.sentences), device=device).unsqueeze(1)
        # Shape: (entities, states, size)
        states = self.tracker(pieces, entities, relations, in_step)
        visible = in_step.new_ones(states.size(1), 1 + len(ids))
        return StepEncoding(states, self.matcher(pieces, states, sentences), visible, spans)

    def _encode(self, ids: list[int], prompt_length: int, relations: Tensor) -> Tensor:
        pair = self.transformer.pair(ids[:prompt_length], ids[prompt_length:])
        hidden = self._stack.frozen_output(pair, remember=self.training)
        split = self._stack.depth - self._entity_layers
        hidden = self._stack.run(hidden, self._stack.frozen_layers, split)
        text_end = pair.second_start + len(ids) - prompt_length
        positions = [*range(1, 1 + prompt_length), *range(pair.second_start, text_end)]
        if self._entity_layers:
            # Shape: (entities, length)
            marks = relations.new_zeros(len(relations), hidden.size(1))
            marks[:, positions] = relations
            hidden = self._stack.run(hidden + self.marker(marks), split, self._stack.depth)
        return hidden[:, positions]

    def _name_embeddings(self, passage: Passage) -> Tensor:
        table = self.transformer.network.get_input_embeddings().weight
        # A name of invisible characters may have no pieces.
        names = [self.transformer.piece_ids(" " + name.strip()) or [0] for name in passage.entities]
        # Shape: (entities, hidden)
        return torch.stack([table[ids].mean(0) for ids in names])
