"""Small layers that follow each entity through one shared encoding of the text."""

import torch
from torch import Tensor, nn

from cgli_allennlp.modules.encoders.relations import NAMES_IT, mention_weights

# Sentences further than this from a state look alike.
_REACH = 4


class _Recurrence(nn.Module):
    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, size // 2, batch_first=True, bidirectional=True)
        self.norm = nn.LayerNorm(size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.norm(inputs + self.dropout(self.lstm(inputs)[0]))


class EntityReader(nn.Module):
    """Reads the pieces once for each entity, knowing where that entity is named."""

    def __init__(self, input_size: int, name_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(dropout), nn.Linear(input_size, size), nn.LayerNorm(size))
        self.project_name = nn.Sequential(nn.Linear(name_size, size), nn.LayerNorm(size))
        self.relation = nn.Embedding(NAMES_IT + 1, size)
        self.likeness = nn.Linear(size, size)
        self.recurrence = _Recurrence(size, dropout)

    def forward(self, hidden: Tensor, names: Tensor, relations: Tensor) -> tuple[Tensor, Tensor]:
        # Shape: (entities, pieces, size)
        pieces = self.project(hidden).expand(len(names), -1, -1)
        # Shape: (entities, 1, size). The name's own embedding stands in where it is never mentioned.
        weights = mention_weights(relations).unsqueeze(1)
        entities = (weights @ pieces + self.project_name(names).unsqueeze(1)) / (weights.sum(-1, True) + 1)
        return self.recurrence(pieces + self.relation(relations) + self.likeness(pieces * entities)), entities


class StepTracker(nn.Module):
    """Pools each sentence for each entity, and relates the steps and the entities to each other."""

    def __init__(self, size: int, dropout: float) -> None:
        super().__init__()
        self.salience = nn.Linear(size, 2)
        self.pool = nn.Sequential(nn.Dropout(dropout), nn.Linear(4 * size, size), nn.GELU())
        self.relation = nn.Embedding(NAMES_IT + 1, size)
        self.start = nn.Linear(size, size)
        self.over_steps = _Recurrence(size, dropout)
        # One entity's destruction is often another's creation.
        self.across_entities = nn.TransformerEncoderLayer(size, 4, size, dropout / 2, batch_first=True)
        self.over_steps_again = _Recurrence(size, dropout)

    def forward(self, pieces: Tensor, entities: Tensor, relations: Tensor, in_step: Tensor) -> Tensor:
        """`in_step` has shape (steps, pieces). The result has shape (entities, steps + 1, size)."""
        # Shape: (entities, 2, steps, pieces)
        salience = self.salience(pieces).transpose(1, 2).unsqueeze(2).masked_fill(~in_step, -1e4).softmax(-1)
        # Shape: (entities, steps, pieces)
        mentions = mention_weights(relations).unsqueeze(1) * in_step
        means = in_step.expand_as(mentions)
        weights = [*salience.unbind(1), *(w / w.sum(-1, True).clamp(min=0.1) for w in (mentions, means))]
        # Shape: (entities, steps, size)
        steps = self.pool(torch.cat([weight @ pieces for weight in weights], dim=-1))
        steps = steps + self.relation((relations.unsqueeze(1) * in_step).amax(-1))
        # Shape: (entities, states, size)
        states = self.over_steps(torch.cat([self.start(entities), steps], dim=1))
        return self.over_steps_again(self.across_entities(states.transpose(0, 1)).transpose(0, 1))


class PieceMatcher(nn.Module):
    """Describes each piece as a possible location of each entity in each state."""

    def __init__(self, size: int, output_size: int, dropout: float) -> None:
        super().__init__()
        self.no_span = nn.Parameter(torch.zeros(2 * output_size))
        self.key = nn.Sequential(nn.Dropout(dropout), nn.Linear(2 * size, 2 * output_size))
        self.query = nn.Sequential(nn.Dropout(dropout), nn.Linear(size, 2 * output_size))
        # The last two are for the prompt and for "no span".
        self.distance = nn.Embedding(2 * _REACH + 3, output_size)

    def forward(self, pieces: Tensor, states: Tensor, sentences: Tensor) -> Tensor:
        # Shape: (entities, 1 + pieces, 2 * output). A piece knows what happens in its own sentence.
        keys = self.key(torch.cat([pieces, states[:, sentences + 1]], dim=-1))
        keys = torch.cat([self.no_span.expand(len(keys), 1, -1), keys], dim=1)
        # Shape: (states, 1 + pieces)
        current = torch.arange(-1, states.size(1) - 1, device=states.device).unsqueeze(1)
        distances = (sentences - current).clamp(-_REACH, _REACH) + _REACH
        distances = distances.masked_fill(sentences < 0, 2 * _REACH + 1)
        distances = nn.functional.pad(distances, (1, 0), value=2 * _REACH + 2)
        added_keys, matched_keys = keys.unsqueeze(1).chunk(2, dim=-1)
        added_queries, matched_queries = self.query(states).unsqueeze(2).chunk(2, dim=-1)
        # Shape: (entities, states, 1 + pieces, output)
        summed = torch.addcmul(added_keys + added_queries, matched_keys, matched_queries)
        return torch.relu(summed + self.distance(distances))
