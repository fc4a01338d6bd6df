"""The lightest encoder: one transformer pass, and an average over each sentence and each mention."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from cgli_allennlp.modules.encoders.implied_states import ImpliedStates
from cgli_allennlp.modules.encoders.layer_stack import LayerStack
from cgli_allennlp.modules.encoders.relations import NAMES_IT, mention_weights, piece_relations
from cgli_allennlp.modules.step_encoder import BatchingStepEncoder, StepEncoder, StepEncoding
from cgli_allennlp.modules.transformer import Pieces, Transformer
from cgli_allennlp.text.passage import Passage

_LEAST_UPDATE = 0.005


class RunningScale(nn.Module):
    """Standardises each feature by what training has seen so far. Rare states are learned far sooner so.

    Batch normalisation would use one story's few rows, and make training differ from prediction.
    """

    moments: Tensor
    updates: Tensor

    def __init__(self, size: int) -> None:
        super().__init__()
        self.register_buffer("moments", torch.stack([torch.zeros(size), torch.ones(size)]))
        self.register_buffer("updates", torch.tensor(1))

    def forward(self, rows: Tensor) -> Tensor:
        if self.training and len(rows):
            self.updates += 1
            seen = rows.detach().float()
            rate = (self.updates.float() ** -0.75).clamp(min=_LEAST_UPDATE)
            self.moments.lerp_(
                torch.stack(
                    [seen.mean(0), seen.var(0, correction=0) + (seen.mean(0) - self.moments[0]) ** 2]
                ),
                rate,
            )
        mean, variance = self.moments.clone()
        return (rows - mean) / (variance + 1e-4).sqrt()


@StepEncoder.register("mention_pooling")
class MentionPooling(BatchingStepEncoder):
    """Gives states that know nothing of places, which is enough for stories.

    # Parameters

    layers : How many of the transformer's layers to keep. By default all are kept.
    frozen_layers : How many of the lowest layers get no adapter, and so run once for a text in training.
    adapter_rank : The LoRA rank of the layers that are not frozen. With 0 they are trained in full.
    size : The width of the new layers.
    dropout : The dropout in the new layers.
    state_gradient : Scales the gradient that the states send to the transformer.
    implied_states : Gives an entity states also in sentences that use a pronoun for it, or only imply it.
    """

    def __init__(
        self,
        transformer: Transformer,
        layers: int | None = None,
        frozen_layers: int = 0,
        adapter_rank: int = 16,
        size: int = 256,
        dropout: float = 0.1,
        state_gradient: float = 1.0,
        implied_states: bool = False,
    ) -> None:
        super().__init__(transformer)
        self._stack = LayerStack(transformer, layers, frozen_layers)
        self._stack.add_adapters(adapter_rank)
        self._size, hidden = size, transformer.hidden_size
        self._state_gradient = state_gradient
        self.dropout = nn.Dropout(dropout)
        self.sentence = nn.Linear(hidden, size)
        # Mentions are read at the embeddings and the last frozen layer too, which are closer to the words.
        width = 2 * hidden + transformer.embedding_size
        self.mention = nn.Sequential(RunningScale(width), nn.Dropout(dropout), nn.Linear(width, size))
        self.context = nn.Sequential(RunningScale(width), nn.Dropout(dropout), nn.Linear(width, size))
        self.implied = (
            ImpliedStates(hidden, transformer.embedding_size, size, dropout) if implied_states else None
        )
        self.relation = nn.Embedding(NAMES_IT + 1, size)
        self.norm = nn.LayerNorm(size)

    @property
    def state_dim(self) -> int:
        return self._size

    def encode_together(self, passages: Sequence[Passage]) -> Iterator[StepEncoding]:
        stack, texts = self._stack, list(map(self.transformer.split, passages))
        pairs = [self.transformer.pair(text.ids, []) for text in texts]
        lower = stack.frozen_outputs(pairs, use_cache=self.training)
        return map(self._pooled, passages, texts, lower, stack.run(lower, stack.frozen_layers, stack.depth))

    def _pooled(self, passage: Passage, text: Pieces, lower: Tensor, upper: Tensor) -> StepEncoding:
        ids, spans = text
        # Shape of each: (1 + pieces, hidden)
        lower, upper = (self._stack.normalized(hidden[: 1 + len(ids)]) for hidden in (lower, upper))
        # The same values. Standardising magnifies the states' gradient, which would drown the sentences'.
        damped = upper[1:].detach().lerp(upper[1:], self._state_gradient)
        words = self.transformer.network.get_input_embeddings().weight[ids]
        # Shape: (pieces, 2 * hidden + embedding)
        pieces = torch.cat([damped, lower[1:], words], dim=-1)
        owners = torch.tensor([span.sentence for span in spans], dtype=torch.long)
        # Shape: (steps, pieces)
        in_step = owners == torch.arange(len(passage.sentences)).unsqueeze(1)
        # Shape: (entities, steps, pieces)
        relations = piece_relations(passage, spans).unsqueeze(1) * in_step
        # On the CPU, since a GPU would have to finish before it could say how many mentions there are.
        mentions = mention_weights(relations).any(-1).nonzero()
        in_step, relations, mentions = (
            tensor.to(upper.device, non_blocking=True) for tensor in (in_step, relations, mentions)
        )
        averaging, (entities, steps) = in_step / in_step.sum(1, keepdim=True).clamp(min=1), mentions.T
        # Shape: (mentions, pieces), and then (mentions, size)
        weights = mention_weights(relations[entities, steps])
        named = self.mention((weights / weights.sum(-1, keepdim=True)) @ pieces)
        contexts = self.context(averaging @ pieces)
        # Shape: (entities, steps, size)
        states = self.relation(nn.functional.pad(relations, (0, 1)).amax(-1))
        states = states.index_put(
            (entities, steps), (named + contexts[steps]).to(states.dtype), accumulate=True
        )
        if self.implied:
            names = self.transformer.name_embeddings(passage.entities)
            states = states + self.implied(damped, names, contexts, mention_weights(relations), in_step)
        # Nothing is known before the first sentence.
        states = nn.functional.pad(nn.functional.gelu(self.norm(states)), (0, 0, 1, 0))
        visible = torch.ones(states.size(1), len(upper), dtype=torch.bool)
        sentences = self.sentence(self.dropout(averaging @ upper[1:]))
        return StepEncoding(states, upper.expand(*states.shape[:2], -1, -1), visible, spans, sentences)
